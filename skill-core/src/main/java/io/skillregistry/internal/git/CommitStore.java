package io.skillregistry.internal.git;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/** Holds the commits of one source, and fetches the next. For one thread at a time. */
final class CommitStore {

    private final GitSettings settings;
    private final Remote remote;
    /** The commits that were served and may still be needed, oldest first. */
    private final List<ObjectId> served = new ArrayList<>();

    private PackRepository repository;
    private @Nullable Commit latest;

    CommitStore(GitSettings settings) {
        this.settings = settings;
        this.remote = new Remote(settings);
        this.repository = new PackRepository(List.of(), List.of(), settings.maxSize());
    }

    /** Starts from a cache, and returns its commits, oldest first. */
    List<Commit> restore(CacheFile.Content cache) throws IOException {
        PackRepository restored = new PackRepository(cache.packs(), cache.commits(), settings.maxSize());
        List<Commit> commits = new ArrayList<>();
        Commit last = null;
        for (ObjectId id : cache.commits()) {
            last = Commit.read(settings, restored, id, last);
            commits.add(last);
        }
        repository = restored;
        latest = last;
        served.addAll(cache.commits());
        return commits;
    }

    /**
     * Returns the work of one fetch, which gives the commit that the ref names. It may run on another thread and be
     * abandoned, because it changes nothing here until its result is given to {@link #accept}.
     */
    Callable<Commit> fetch() {
        Commit last = latest;
        Set<ObjectId> held = new HashSet<>(served);
        // The server reads the whole tree of each commit that it is told of, so it is told only of the last.
        PackRepository into =
                new PackRepository(repository.packs(), last == null ? Set.of() : Set.of(last.id()), settings.maxSize());
        return () -> remote.fetch(into, id -> {
            if (last != null && last.id().equals(id)) {
                return last;
            }
            held.add(id);
            return Commit.read(settings, new PackRepository(into.packs(), held, settings.maxSize()), id, last);
        });
    }

    void accept(Commit commit) {
        if (latest == null || !latest.id().equals(commit.id())) {
            latest = commit;
            repository = commit.repository();
            served.remove(commit.id());
            served.add(commit.id());
        }
    }

    /**
     * Forgets the commits that no skill is served from, and returns what a restart needs.
     *
     * @param versions the versions of the registry's skills, where a broken one has that of its last good commit
     */
    CacheFile.Content keep(Supplier<Set<String>> versions, Instant fetched) {
        if (served.size() > 1) {
            Set<String> inUse = versions.get();
            served.subList(0, served.size() - 1).removeIf(id -> !inUse.contains(id.name()));
        }
        try {
            repository = repository.needsCompacting() ? repository.compact(served) : repository;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new CacheFile.Content(repository.packs(), List.copyOf(served), fetched);
    }
}
