package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.ObjectWalk;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.revwalk.RevWalk;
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
        Map<String, String> nowLeftOut = new TreeMap<>(leftOut);
        Manifest next = new TreeReader(reader, blobs, isWhole ? "" : root, nowLeftOut)
                .read("", nextTree, tree == null ? ObjectId.zeroId() : tree, manifest, 0);
        return new Commit(nextId, nextTree, next, isWhole, nowLeftOut, blobs);
    }

    /** Returns it with a store of its own, which holds nothing of any other commit. */
    Commit alone(ObjectStore store) throws IOException {
        Blobs own = new Blobs();
        try (ObjectWalk walk = new ObjectWalk(store)) {
            RevCommit commit = walk.parseCommit(ObjectId.fromString(id));
            walk.markStart(commit.getTree());
            for (RevObject object = commit; object != null; object = walk.nextObject()) {
                String key = ObjectStore.key(object, object.getType());
                own.put(blobs.open(key), () -> key);
            }
        }
        return new Commit(id, tree, manifest, isWhole, leftOut, own);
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
