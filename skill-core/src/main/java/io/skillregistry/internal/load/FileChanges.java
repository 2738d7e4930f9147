package io.skillregistry.internal.load;

import io.skillregistry.internal.content.SourceNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Tells from one reload to the next whether a skill's files other than SKILL.md have changed. A reload compares stamps,
 * and reads the files only when those differ, to see whether the bytes do too.
 *
 * <p>The first load does not look at the files, so that it stays fast. The first reload then has nothing to compare
 * them with on disk, and goes by whether any was written after that load.
 */
public final class FileChanges {

    /** A larger file counts as changed whenever its stamp does, so that a reload never reads much. */
    private static final int LARGEST_COMPARED = 1 << 20;

    /** A file system's clock ticks less often than the JVM's, so a write can carry a time from a moment before. */
    private static final long CLOCK_TICK_MILLIS = 10;

    /** What the last look at the files showed. The checksum is null if they were not read. */
    private record Seen(
            long stamp, boolean settled, @Nullable Long checksum) {
        static final Seen NO_FILES = new Seen(0, true, 0L);
    }

    private static final FileChanges NONE = new FileChanges(0, Seen.NO_FILES, 0);

    private final int count;
    private final @Nullable Seen seen;

    /** On disk, the time of the first load. In a source, the stamp of the folder at the last look. */
    private final long since;

    private FileChanges(int count, @Nullable Seen seen, long since) {
        this.count = count;
        this.seen = seen;
        this.since = since;
    }

    /** Starts to follow a skill. One that was only just written is read at once, as times cannot tell its next write. */
    public static FileChanges start(FoundSkill found) throws IOException {
        if (found.otherNames() == 0) {
            return NONE;
        }
        if (found.folder().node() instanceof SourceNode node) {
            return new FileChanges(0, new Seen(found.folder().list().stamp(), true, null), node.stamp());
        }
        Seen seen = found.skillFile().isSettled() ? null : read(found.folder().list());
        return new FileChanges(0, seen, System.currentTimeMillis() - CLOCK_TICK_MILLIS);
    }

    /** Returns how many reloads have found the files changed. */
    public int count() {
        return count;
    }

    /** Looks at the files again, given the stamp of SKILL.md and the other names that the previous scan found. */
    public FileChanges next(long stamp, int otherNames, FoundSkill now) throws IOException {
        long latest = now.folder().node() instanceof SourceNode node ? node.stamp() : since;
        if ((otherNames == 0 && now.otherNames() == 0)
                || (now.folder().node() instanceof SourceNode && latest == since)) {
            return this;
        }
        FileListing listing = now.folder().list();
        if (seen != null && seen.settled() && seen.stamp() == listing.stamp()) {
            return latest == since ? this : new FileChanges(count, seen, latest);
        }
        Seen fresh = read(listing);
        // Another SKILL.md that is older than the load was moved in, probably with the whole folder.
        boolean movedIn = stamp != now.skillFile().stamp() && now.skillFile().modified() < since;
        boolean same = seen != null
                ? Objects.equals(seen.checksum(), fresh.checksum())
                : !movedIn && otherNames == now.otherNames() && listing.lastModified() < since;
        return new FileChanges(same ? count : count + 1, fresh, latest);
    }

    private static Seen read(FileListing listing) throws IOException {
        boolean settled = listing.isSettled();
        long checksum = 0;
        for (Map.Entry<String, FileListing.Listed> file : listing.files().entrySet()) {
            checksum = (checksum * 1_000_003 + file.getKey().hashCode()) * 1_000_003 + checksum(file.getValue());
        }
        return new Seen(listing.stamp(), settled, checksum);
    }

    private static long checksum(FileListing.Listed file) throws IOException {
        if (file.attributes().size() > LARGEST_COMPARED) {
            return file.attributes().stamp();
        }
        try (InputStream in = file.node().open()) {
            byte[] bytes = in.readNBytes(LARGEST_COMPARED + 1);
            return bytes.length > LARGEST_COMPARED ? file.attributes().stamp() : checksum(bytes);
        } catch (FileSystemException unreadableOrGone) {
            return file.attributes().stamp();
        }
    }

    /** Returns a quick checksum, good for noticing an edit. It is no proof against someone who forges one. */
    public static long checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (long) bytes.length << 32 | crc.getValue();
    }
}
