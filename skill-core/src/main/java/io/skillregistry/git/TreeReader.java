package io.skillregistry.git;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;

/** Turns git's folders into a manifest, one folder at a time, and reads only what differs from the last commit. */
final class TreeReader {
    /** A load keeps a few objects for each entry, also for one that belongs to no skill. */
    private static final long MAX_ENTRIES = Math.min(500_000, TooLarge.roomFor(2048));

    private static final int MAX_PATH_CHARS = 2048;
    private static final int MAX_DEPTH = 100;
    private static final byte[] LFS_START = "version https://git-lfs.github.com/spec/".getBytes(US_ASCII);

    /** The specification of LFS keeps a pointer under this size. */
    private static final int LFS_MAX_BYTES = 1024;

    private final ObjectReader reader;
    private final Blobs blobs;
    private final Selection selection;
    private final Map<String, String> leftOut;

    /** The entries that were read, and those that were passed over, which cost only a little time. */
    private long seen;

    private long skipped;

    /**
     * Starts the reading of one commit.
     *
     * @param leftOut why a path of the last commit is not served, which is brought up to date
     */
    TreeReader(ObjectStore store, Selection selection, Map<String, String> leftOut) {
        this.reader = store.newObjectReader();
        this.blobs = store.blobs;
        this.selection = selection;
        this.leftOut = leftOut;
    }

    /** Returns a commit's files, given the last one's. The zero id stands for no commit. */
    Manifest read(ObjectId now, ObjectId before, Manifest old) throws IOException {
        return read("", now, before, old, 0, selection.paths().contains(""));
    }

    private Manifest read(String prefix, ObjectId now, ObjectId before, Manifest old, int depth, boolean whole)
            throws IOException {
        Map<String, Manifest.@Nullable Entry> changes = new HashMap<>();
        try (TreeWalk walk = new TreeWalk(reader)) {
            for (ObjectId tree : List.of(now, before)) {
                walk.addTree(
                        tree.equals(ObjectId.zeroId())
                                ? new EmptyTreeIterator()
                                : new CanonicalTreeParser(null, reader, tree));
            }
            walk.setFilter(TreeFilter.ANY_DIFF);
            while (walk.next()) {
                String name = walk.getNameString();
                String path = prefix + name;
                boolean selected = whole
                        || selection.paths().contains(path)
                        || (selection.hasOutline() && FileNames.marksEnvironment(name));
                boolean isRead = selected
                        || Selection.holds(path, selection.root())
                        || (selection.hasOutline()
                                && (walk.isSubtree()
                                        || FileMode.SYMLINK.equals(walk.getRawMode(0))
                                        || FileNames.isSkillFile(name)));
                // A few folders that name each other many times can stand for more files than any memory holds.
                seen += isRead && walk.getRawMode(0) != 0 ? 1 + path.length() / 256 : 0;
                skipped += isRead ? 0 : 1;
                checkCount(seen + skipped / 20);
                if (isRead && (depth > MAX_DEPTH || path.length() > MAX_PATH_CHARS)) {
                    throw new TooLarge("the path " + Text.quote(path) + " has more than " + MAX_DEPTH + " folders or "
                            + MAX_PATH_CHARS + " characters; shorten it");
                }
                Manifest.Entry entry = null;
                if (isRead && walk.isSubtree()) {
                    Manifest was = old.get(name) instanceof Manifest.Folder folder ? folder.content() : Manifest.EMPTY;
                    Manifest content =
                            read(path + "/", walk.getObjectId(0), walk.getObjectId(1), was, depth + 1, selected);
                    entry = content.names().isEmpty() ? null : new Manifest.Folder(content);
                } else if (isRead) {
                    entry = file(walk, path);
                }
                if (entry != null || old.get(name) != null) {
                    // A file that has become a folder, or the reverse, comes twice.
                    changes.putIfAbsent(name, entry);
                }
            }
        }
        Manifest next = old.with(changes);
        checkCount(next.count());
        return next;
    }

    private static void checkCount(long entries) throws TooLarge {
        if (entries > MAX_ENTRIES) {
            throw new TooLarge("the root, with what its links lead to, has more than " + MAX_ENTRIES
                    + " files and folders; set path to the folder that holds the skills"
                    + (MAX_ENTRIES < 500_000 ? ", or raise -Xmx" : ""));
        }
    }

    /** Returns what the walk's path is now, or null if nothing is served there. */
    private Manifest.@Nullable Entry file(TreeWalk walk, String path) throws IOException {
        leftOut.remove(path);
        int mode = walk.getRawMode(0);
        if (FileMode.GITLINK.equals(mode)) {
            leftOut.put(path, "This is a submodule, which is not fetched. Commit its files, or add a source for it.");
        }
        if (FileMode.GITLINK.equals(mode) || FileMode.MISSING.equals(mode)) {
            return null;
        }
        String blob = walk.getObjectId(0).name();
        // This throws if the file is missing, so a commit that arrived in part is never served.
        long size = blobs.size(blob);
        if (FileMode.SYMLINK.equals(mode)) {
            return new Manifest.Link(
                    DecodedText.of(blobs.open(blob).readNBytes(MAX_PATH_CHARS)).text());
        }
        if (size < LFS_MAX_BYTES && Arrays.equals(blobs.open(blob).readNBytes(LFS_START.length), LFS_START)) {
            leftOut.put(path, "This is a Git LFS pointer, whose content is not fetched. Commit the file without LFS.");
            // Without the file the skill would count as deleted. With an empty one it keeps its last good version.
            return FileNames.isSkillFile(walk.getNameString()) ? new Manifest.File("", 0, false) : null;
        }
        return new Manifest.File(blob, size, FileMode.EXECUTABLE_FILE.equals(mode));
    }
}
