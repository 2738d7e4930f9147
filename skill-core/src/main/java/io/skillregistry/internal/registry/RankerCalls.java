package io.skillregistry.internal.registry;

import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillState;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.search.Failure;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls the application's ranker, so that one that is slow, broken or wrong cannot harm a chat. */
final class RankerCalls {

    private static final int BATCH = 32;
    private static final Duration BATCH_TIMEOUT = Duration.ofMinutes(2);

    private final SkillRanker ranker;
    private final Duration timeout;
    private final Executor threads;
    private final Clock clock;
    private final AtomicBoolean retrying = new AtomicBoolean();

    /** Whether the ranker has had each skill that needs ranking. This object's lock guards it and the next two fields. */
    private final Map<Definition, Boolean> prepared = new WeakHashMap<>();

    private boolean hasWork;
    private boolean preparing;
    private volatile @Nullable Failure prepareFailure;
    private volatile @Nullable Failure rankFailure;
    private volatile boolean closed;

    RankerCalls(SkillRanker ranker, Duration timeout, Executor threads, Clock clock) {
        this.ranker = ranker;
        this.timeout = timeout;
        this.threads = threads;
        this.clock = clock;
    }

    /** Returns the ranker's choice among the candidates, or nothing if it fails. */
    List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
        prepare(candidates.stream().map(SkillMatch::skill).toList());
        // After a failure, one request finds out whether the ranker is back, and the others do not wait for it.
        boolean retry = rankFailure != null;
        if (closed || !Failure.isDue(rankFailure, clock) || (retry && !retrying.compareAndSet(false, true))) {
            return List.of();
        }
        try {
            List<SkillMatch> ranked = call(() -> among(candidates, ranker.rank(query, candidates)), timeout);
            rankFailure = null;
            return ranked;
        } catch (ExecutionException e) {
            rankFailure = failed(rankFailure, "The ranker failed, so skills are ranked by words.", e);
            return List.of();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        } finally {
            if (retry) {
                retrying.set(false);
            }
        }
    }

    /** Keeps the matches that are the view's own skills. Another tenant's skill of the same name is not one of them. */
    private static List<SkillMatch> among(List<SkillMatch> candidates, List<SkillMatch> ranked) {
        Map<Definition, Skill> held = new HashMap<>(2 * candidates.size());
        candidates.forEach(match -> held.put(ApiAccess.get().definition(match.skill()), match.skill()));
        List<SkillMatch> kept = new ArrayList<>();
        for (SkillMatch match : ranked) {
            Skill skill = held.remove(ApiAccess.get().definition(match.skill()));
            if (skill != null) {
                kept.add(new SkillMatch(skill, match.score()));
            }
        }
        return kept;
    }

    /** Gives the ranker those of the skills that it has not had, in the background. */
    synchronized void prepare(List<Skill> skills) {
        for (Skill skill : skills) {
            hasWork |= prepared.putIfAbsent(ApiAccess.get().definition(skill), false) == null;
        }
        if (hasWork && !preparing && !closed && Failure.isDue(prepareFailure, clock)) {
            try {
                threads.execute(this::prepareAll);
                preparing = true;
            } catch (RuntimeException | OutOfMemoryError noThread) {
                stopPreparing(noThread);
            }
        }
    }

    private void prepareAll() {
        try {
            for (List<Skill> rest = takeWork(); !rest.isEmpty(); rest = takeWork()) {
                for (int i = 0; i < rest.size() && !closed; i += BATCH) {
                    List<Skill> batch = List.copyOf(rest.subList(i, Math.min(i + BATCH, rest.size())));
                    call(Executors.callable(() -> ranker.prepare(batch)), BATCH_TIMEOUT);
                    markPrepared(batch);
                }
            }
        } catch (ExecutionException | InterruptedException | RuntimeException | Error e) {
            stopPreparing(e);
        }
    }

    private synchronized List<Skill> takeWork() {
        List<Skill> work = new ArrayList<>();
        prepared.forEach((skill, done) -> {
            if (!done && !closed) {
                work.add(ApiAccess.get().skill(skill, SkillState.ACTIVE));
            }
        });
        // In a fixed order, one skill that the ranker always refuses would hold up all that come after it.
        Collections.shuffle(work);
        hasWork = false;
        preparing = !work.isEmpty();
        prepareFailure = preparing ? prepareFailure : null;
        return work;
    }

    private synchronized void markPrepared(List<Skill> batch) {
        batch.forEach(skill -> prepared.put(ApiAccess.get().definition(skill), true));
        prepareFailure = null;
    }

    private synchronized void stopPreparing(Throwable cause) {
        preparing = false;
        hasWork = true;
        prepareFailure =
                failed(prepareFailure, "The ranker could not prepare some skills, so they are ranked by words.", cause);
    }

    private <T> T call(Callable<T> work, Duration limit) throws ExecutionException, InterruptedException {
        FutureTask<T> task = new FutureTask<>(work);
        try {
            threads.execute(task);
            return task.get(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new ExecutionException(new TimeoutException("It did not answer in " + limit.toMillis() + " ms."));
        } catch (RuntimeException | OutOfMemoryError noThread) {
            throw new ExecutionException(noThread);
        } finally {
            task.cancel(true);
        }
    }

    private @Nullable Failure failed(@Nullable Failure previous, String effect, Throwable thrown) {
        Throwable cause =
                thrown instanceof ExecutionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        return closed ? previous : Failure.after(previous, effect, cause, clock);
    }

    Optional<String> failure() {
        return Stream.of(rankFailure, prepareFailure)
                .filter(Objects::nonNull)
                .map(Failure::message)
                .findFirst();
    }

    void close() {
        closed = true;
    }
}
