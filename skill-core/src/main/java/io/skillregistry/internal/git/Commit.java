package io.skillregistry.internal.git;

import io.skillregistry.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.revwalk.RevWalk;
import org.jspecify.annotations.Nullable;

/**
 * A commit that has been read whole. Immutable.
 *
 * @param files what {@link CommitWalk#files()} gave
 * @param folders what {@link Folders#read()} gave
 */
record Commit(
        ObjectId id,
        PackRepository repository,
        Map<String, Map<String, Entry>> files,
        Map<ObjectId, Map<String, Entry>> folders,
        List<Problem> problems) {

    /** Reads a commit, and takes the folders that did not change from the last one. */
    static Commit read(GitSettings settings, PackRepository repository, ObjectId id, @Nullable Commit last)
            throws IOException {
        try (RevWalk commits = new RevWalk(repository)) {
            Folders folders = new Folders(commits.getObjectReader(), last == null ? Map.of() : last.folders());
            CommitWalk walk =
                    new CommitWalk(settings, folders, commits.parseCommit(id).getTree());
            return new Commit(id, repository, walk.files(), folders.read(), walk.problems());
        }
    }
}
