package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.SourceNode;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.revwalk.ObjectWalk;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevObject;
import org.jspecify.annotations.Nullable;

/**
 * A commit whose files have been listed. Immutable.
 *
 * @param manifest the files of its {@link Selection}, by their paths from the top of the repository
 * @param leftOut why a path is not served
 * @param blobs holds the files' bytes, and unless it came from the cache all its other objects too
 * @param basis null if it came from the cache
 */
record Commit(
        String id,
        Manifest manifest,
        Map<String, String> leftOut,
        Blobs blobs,
        @Nullable Basis basis) {

    /**
     * What the manifest was read from, which lets the next commit be read as a difference.
     *
     * @param storeSize the bytes in the store at that time. Any more are those of a download that was refused or failed.
     */
    record Basis(ObjectId tree, Selection selection, long storeSize) {}

    /** Reads a commit. Given the last one, which must be in the same store, it reads only what differs from that. */
    static Commit read(GitSettings settings, ObjectStore store, RevCommit commit, @Nullable Commit last)
            throws IOException {
        Commit read = last != null ? last : empty(store, Selection.of(settings.root, Manifest.EMPTY));
        while (true) {
            Basis before = requireNonNull(read.basis);
            Map<String, String> leftOut = new TreeMap<>(read.leftOut);
            Manifest files =
                    new TreeReader(store, before.selection, leftOut).read(commit.getTree(), before.tree, read.manifest);
            // The links that were found may lead to more, or to less. The third reading at the latest finds the same.
            Selection needed = Selection.of(settings.root, files);
            if (needed.equals(before.selection)) {
                read = new Commit(
                        commit.name(),
                        files,
                        leftOut,
                        store.blobs,
                        new Basis(commit.getTree().copy(), needed, store.blobs.size()));
                break;
            }
            read = empty(store, needed);
        }
        if (read.root(settings).content().size() > settings.maxSize) {
            throw TooLarge.bytes("the root's files together are", settings.maxSize);
        }
        return read;
    }

    private static Commit empty(ObjectStore store, Selection selection) {
        return new Commit("", Manifest.EMPTY, Map.of(), store.blobs, new Basis(ObjectId.zeroId(), selection, 0));
    }

    /** Returns the folder that a source searches for skills. */
    SourceNode root(GitSettings settings) throws IOException {
        return new CommitSource(settings, this, null, null).root();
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
        return new Commit(
                id, manifest, leftOut, own, new Basis(requireNonNull(basis).tree, basis.selection, own.size()));
    }

    /** Returns it without some paths. */
    Commit without(Collection<String> paths) {
        Map<String, Manifest.@Nullable Entry> removed = new HashMap<>();
        paths.forEach(path -> removed.put(path, null));
        return with(manifest.with(removed));
    }

    Commit with(Manifest other) {
        return new Commit(id, other, leftOut, blobs, basis);
    }
}
