package io.skillregistry.git;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;

/**
 * A commit that has been read whole. Immutable.
 *
 * @param tree its top folder, or null if it came from the cache, which holds no objects but the files
 * @param manifest the root in its place in the repository, with all the rest only if the root has links
 * @param leftOut why a path is not served
 */
record Commit(
        String id,
        @Nullable ObjectId tree,
        Manifest manifest,
        boolean isWhole,
        Map<String, String> leftOut,
        Blobs blobs) {

    private static final int MAX_ENTRIES = 500_000;
    private static final int MAX_PATH_CHARS = 2048;
    private static final int MAX_DEPTH = 100;
    private static final byte[] LFS_START = "version https://git-lfs.github.com/spec/".getBytes(US_ASCII);

    /** The specification of LFS keeps a pointer under this size. */
    private static final int LFS_MAX_BYTES = 1024;

    /** Reads a commit. Of one whose objects lie beside the last one's, it reads only what differs. */
    static Commit read(GitSettings settings, ObjectStore store, ObjectId id, @Nullable Commit last) throws IOException {
        try (RevWalk commits = new RevWalk(store)) {
            ObjectId tree = commits.parseCommit(id).getTree().copy();
            Commit base = last != null && last.blobs.equals(store.blobs)
                    ? last
                    : new Commit("", null, Manifest.EMPTY, settings.root().isEmpty(), Map.of(), store.blobs);
            Commit read = base.changedTo(id.name(), tree, commits.getObjectReader(), settings.root());
            if (!read.isWhole && read.manifest.hasLinks()) {
                read = new Commit("", null, Manifest.EMPTY, true, Map.of(), store.blobs)
                        .changedTo(id.name(), tree, commits.getObjectReader(), settings.root());
            }
            if (new CommitSource(settings, read).root().content().size() > settings.maxSize()) {
                throw TooLarge.bytes("the root's files together are", settings.maxSize());
            }
            return read;
        }
    }

    private Commit changedTo(String nextId, ObjectId nextTree, ObjectReader reader, String root) throws IOException {
        Map<String, Manifest.@Nullable Entry> changes = new HashMap<>();
        Map<String, String> nowLeftOut = new TreeMap<>(leftOut);
        try (TreeWalk walk = new TreeWalk(reader)) {
            walk.addTree(nextTree);
            walk.addTree(tree == null ? new EmptyTreeIterator() : new CanonicalTreeParser(null, reader, tree));
            walk.setFilter(TreeFilter.ANY_DIFF);
            for (int seen = 0; walk.next(); seen++) {
                String path = walk.getPathString();
                if (!isWhole && !(path + "/").startsWith(root + "/") && !root.startsWith(path + "/")) {
                    continue;
                }
                // A few folders that name each other many times can stand for more files than any memory holds.
                if (seen > MAX_ENTRIES) {
                    throw tooMany();
                }
                if (walk.getDepth() > MAX_DEPTH || path.length() > MAX_PATH_CHARS) {
                    throw new TooLarge("the path " + Text.quote(path) + " has more than " + MAX_DEPTH + " folders or "
                            + MAX_PATH_CHARS + " characters; shorten it");
                }
                if (walk.isSubtree()) {
                    walk.enterSubtree();
                } else {
                    nowLeftOut.remove(path);
                    changes.put(path, entry(walk, why -> nowLeftOut.put(path, why)));
                }
            }
        }
        Manifest next = manifest.with(changes);
        if (next.count() > MAX_ENTRIES) {
            throw tooMany();
        }
        return new Commit(nextId, nextTree, next, isWhole, nowLeftOut, blobs);
    }

    private static TooLarge tooMany() {
        return new TooLarge("the root has more than " + MAX_ENTRIES + " files and folders; use a narrower path");
    }

    /** Returns what the walk's path is now, or null if nothing is served there. */
    private Manifest.@Nullable Entry entry(TreeWalk walk, Consumer<String> leaveOut) throws IOException {
        int mode = walk.getRawMode(0);
        if (FileMode.GITLINK.equals(mode)) {
            leaveOut.accept("This is a submodule, which is not fetched. Commit its files, or add a source for it.");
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
            leaveOut.accept("This is a Git LFS pointer, whose content is not fetched. Commit the file without LFS.");
            // Without the file the skill would count as deleted. With an empty one it keeps its last good version.
            return FileNames.isSkillFile(walk.getNameString()) ? new Manifest.File("", 0, false) : null;
        }
        return new Manifest.File(blob, size, FileMode.EXECUTABLE_FILE.equals(mode));
    }

    /** Returns it without some paths. */
    Commit without(Collection<String> paths) {
        Map<String, Manifest.@Nullable Entry> removed = new HashMap<>();
        paths.forEach(path -> removed.put(path, null));
        return with(paths.isEmpty() ? manifest : manifest.with(removed));
    }

    Commit with(Manifest other) {
        return new Commit(id, tree, other, isWhole, leftOut, blobs);
    }
}
