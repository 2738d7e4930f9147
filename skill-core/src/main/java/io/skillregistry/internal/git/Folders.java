package io.skillregistry.internal.git;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skillregistry.internal.git.Entry.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;

/** Reads the folders of one commit. One that the last commit had too is not read again. For one thread. */
final class Folders {

    private static final byte[] LFS_START = "version https://git-lfs.github.com/spec/".getBytes(US_ASCII);
    /** The specification of LFS keeps a pointer under this size. */
    private static final int LFS_MAX_BYTES = 1024;

    private final ObjectReader reader;
    private final Map<ObjectId, Map<String, Entry>> known;
    private final Map<ObjectId, Map<String, Entry>> read;

    Folders(ObjectReader reader, Map<ObjectId, Map<String, Entry>> known) {
        this.reader = reader;
        this.known = known;
        this.read = new HashMap<>(known.size() * 2);
    }

    /** Returns every folder that was asked for, to be given to the reader of the next commit. */
    Map<ObjectId, Map<String, Entry>> read() {
        return read;
    }

    Map<String, Entry> entries(ObjectId folder) throws IOException {
        Map<String, Entry> entries = known.get(folder);
        if (entries == null) {
            entries = read.containsKey(folder) ? read.get(folder) : parse(folder);
        }
        read.put(folder, entries);
        return entries;
    }

    byte[] bytes(ObjectId file) throws IOException {
        return reader.open(file, Constants.OBJ_BLOB).getCachedBytes();
    }

    private Map<String, Entry> parse(ObjectId folder) throws IOException {
        Map<String, Entry> entries = new HashMap<>();
        for (CanonicalTreeParser tree = new CanonicalTreeParser(null, reader, folder); !tree.eof(); tree.next(1)) {
            entries.put(tree.getEntryPathString(), entry(tree.getEntryRawMode(), tree.getEntryObjectId()));
        }
        return Map.copyOf(entries);
    }

    private Entry entry(int mode, ObjectId id) throws IOException {
        if (FileMode.TREE.equals(mode) || FileMode.GITLINK.equals(mode)) {
            return new Entry(FileMode.TREE.equals(mode) ? Kind.FOLDER : Kind.SUBMODULE, id, 0, "");
        }
        // This throws if the file is missing, so a commit that arrived in part is never served.
        long size = reader.getObjectSize(id, Constants.OBJ_BLOB);
        if (FileMode.SYMLINK.equals(mode)) {
            return new Entry(Kind.LINK, id, size, "");
        }
        if (size > LFS_START.length
                && size < LFS_MAX_BYTES
                && Arrays.equals(bytes(id), 0, LFS_START.length, LFS_START, 0, LFS_START.length)) {
            return new Entry(Kind.LFS_POINTER, id, size, "");
        }
        return FileMode.EXECUTABLE_FILE.equals(mode)
                ? new Entry(Kind.EXECUTABLE, id, size, id.name() + "x")
                : new Entry(Kind.FILE, id, size, id.name());
    }
}
