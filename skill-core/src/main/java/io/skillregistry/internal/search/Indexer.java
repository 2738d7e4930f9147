package io.skillregistry.internal.search;

import io.skillregistry.SkillException;
import java.time.Clock;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Builds the indexes of one registry. Each build has a thread of its own, so one tenant's slow source delays no other. */
public final class Indexer {

    private static final String FAILED =
            "The search index could not be built, so new skills are ranked by name and description until it can.";

    private final Set<Language> languages;
    private final Executor threads;
    private final Clock clock;
    private final Set<Search> underWay = ConcurrentHashMap.newKeySet();

    /** The keys are weak, so that a tenant's failure is forgotten with the tenant. */
    private final Map<Search, Failure> failures = Collections.synchronizedMap(new WeakHashMap<>());

    private volatile boolean closed;

    public Indexer(Set<Language> languages, Executor threads, Clock clock) {
        this.languages = languages;
        this.threads = threads;
        this.clock = clock;
    }

    /** Brings an index up to date on this thread. */
    public void update(Search search) {
        if (search.isUpToDate()) {
            return;
        }
        try {
            search.update(languages, this::checkOpen);
            failures.remove(search);
        } catch (RuntimeException | Error e) {
            checkOpen();
            throw new SkillException(failed(search, e).message(), e);
        }
    }

    /** Starts to bring an index up to date, unless it is already, or its last build has only just failed. */
    public void updateInBackground(Search search) {
        if (closed || search.isUpToDate() || !Failure.isDue(failures.get(search), clock) || !underWay.add(search)) {
            return;
        }
        try {
            threads.execute(() -> updateAndFollow(search));
        } catch (RuntimeException | OutOfMemoryError noThread) {
            underWay.remove(search);
            failed(search, noThread);
        }
    }

    private void updateAndFollow(Search search) {
        try {
            update(search);
        } catch (SkillException reportedOrClosed) {
            return;
        } finally {
            underWay.remove(search);
        }
        // The catalog may have changed meanwhile.
        updateInBackground(search);
    }

    private Failure failed(Search search, Throwable cause) {
        Failure failure = Failure.after(failures.get(search), FAILED, cause, clock);
        failures.put(search, failure);
        return failure;
    }

    private void checkOpen() {
        if (closed) {
            throw new SkillException("The registry is closed, so it indexes nothing more.");
        }
    }

    public Optional<String> failure() {
        synchronized (failures) {
            return failures.values().stream().map(Failure::message).findFirst();
        }
    }

    /** Makes each build stop at its next skill, without waiting for that. */
    public void close() {
        closed = true;
    }
}
