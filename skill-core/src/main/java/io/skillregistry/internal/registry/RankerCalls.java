package io.skillregistry.internal.registry;

import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Calls the application's ranker, so that one that is slow, broken or wrong cannot harm a chat.
 *
 * <p>Skills are given to it to prepare in the background. Tenants take turns, a batch each. A batch that fails is halved
 * until what the ranker refuses stands alone, and that is tried again after a pause, so it holds up no other skill.
 */
final class RankerCalls {

    private static final String THREAD = "skills-ranker";
    private static final int BATCH = 32;
    private static final Duration BATCH_TIMEOUT = Duration.ofMinutes(2);

    /** After this many failures in a row, the rest of a tenant's skills wait for the pause too. */
    private static final int MOST_FAILURES = 16;

    private final SkillRanker ranker;
    private final Settings settings;
    private final AtomicBoolean closed;
    private final AtomicBoolean probing = new AtomicBoolean();

    /** How the calls to rank have gone, the calls to prepare, and the background task that makes those. */
    private final Poll ranking;

    private final Poll preparing;
    private final Poll task;

    /** Held during a tenant's turn. */
    private final ReentrantLock turn = new ReentrantLock(true);

    /** The contents that the ranker has had, the skills that it still needs, and those that failed. This object's lock guards them. */
    private final Set<Object> prepared = Collections.newSetFromMap(new WeakHashMap<>());

    private final Set<Definition> waiting = Collections.newSetFromMap(new WeakHashMap<>());
    private final Set<Definition> failed = Collections.newSetFromMap(new WeakHashMap<>());

    RankerCalls(SkillRanker ranker, Settings settings, AtomicBoolean closed) {
        this.ranker = ranker;
        this.settings = settings;
        this.closed = closed;
        this.ranking = Poll.onDemand("ranker", settings.clock());
        this.preparing = Poll.onDemand("ranker", settings.clock());
        this.task = Poll.onDemand("ranker", settings.clock());
    }

    /** Returns the ranker's choice among the candidates, or nothing if it fails. */
    List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
        prepare(candidates.stream().map(SkillMatch::skill).toList());
        // After a failure, one request finds out whether the ranker is back, and the others do not wait for it.
        boolean probe = ranking.failure().isPresent();
        if (candidates.isEmpty() || closed.get() || !ranking.isDue() || (probe && probing.getAndSet(true))) {
            return List.of();
        }
        try {
            List<SkillMatch> ranked =
                    call(() -> among(candidates, ranker.rank(query, candidates)), settings.rankerTimeout());
            ranking.succeeded();
            return ranked;
        } catch (ExecutionException | TimeoutException e) {
            report(ranking, "The ranker failed, so skills are ranked by words. ", e, settings.rankerTimeout());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (probe) {
                probing.set(false);
            }
        }
        return List.of();
    }

    /** Keeps the matches that are the view's own skills. Another tenant's skill of the same name is not one of them. */
    private static List<SkillMatch> among(List<SkillMatch> candidates, List<SkillMatch> ranked) {
        Map<Definition, Skill> held = new HashMap<>(2 * candidates.size());
        candidates.forEach(match -> held.put(match.skill().definition(), match.skill()));
        List<SkillMatch> kept = new ArrayList<>();
        for (SkillMatch match : ranked) {
            Skill skill = held.remove(match.skill().definition());
            if (skill != null) {
                kept.add(new SkillMatch(skill, match.score()));
            }
        }
        return kept;
    }

    /** Gives the ranker those of the skills that it has not had, in the background. */
    void prepare(List<Skill> skills) {
        synchronized (this) {
            skills.stream()
                    .map(Skill::definition)
                    .filter(skill -> !prepared.contains(skill.content()) && !failed.contains(skill))
                    .forEach(waiting::add);
            if ((waiting.isEmpty() && !isRetryDue()) || closed.get()) {
                return;
            }
        }
        task.runSoon(settings.workers(), THREAD, this::prepareWaiting);
    }

    private boolean isRetryDue() {
        return preparing.failure().isPresent() && preparing.isDue();
    }

    private void prepareWaiting() {
        boolean isRetry = isRetryDue();
        synchronized (this) {
            if (isRetry) {
                waiting.addAll(failed);
                failed.clear();
            }
        }
        // In an outage, a retry gives up after two tenants.
        int givenUp = 0;
        for (List<List<Definition>> round = round(); !round.isEmpty() && !closed.get(); round = round()) {
            for (List<Definition> skills : round) {
                givenUp = (isRetry && givenUp >= 2) || !takeTurn(skills) ? givenUp + 1 : 0;
                if (givenUp > 0) {
                    putOff(skills);
                }
            }
        }
        synchronized (this) {
            if (isRetry && failed.isEmpty()) {
                preparing.succeeded();
            }
        }
        task.succeeded();
    }

    /** Returns the waiting skills of each tenant, and the shared ones, in a random order. */
    private synchronized List<List<Definition>> round() {
        List<Definition> all = new ArrayList<>(waiting);
        Collections.shuffle(all);
        List<List<Definition>> round = new ArrayList<>(all.stream()
                .collect(Collectors.groupingBy(skill -> List.of(skill.scope() == SkillScope.TENANT, skill.tenant())))
                .values());
        Collections.shuffle(round);
        return round;
    }

    /** Prepares one batch of a tenant's skills. Returns false if the ranker failed too often. */
    private boolean takeTurn(List<Definition> skills) {
        turn.lock();
        try {
            List<Definition> batch;
            synchronized (this) {
                batch = skills.stream().filter(waiting::contains).limit(BATCH).toList();
            }
            return prepareBatch(batch, 0) < MOST_FAILURES;
        } finally {
            turn.unlock();
        }
    }

    /** Takes the number of calls that have failed in a row, and returns that number after this batch. */
    private int prepareBatch(List<Definition> batch, int failures) {
        if (batch.isEmpty() || failures >= MOST_FAILURES || closed.get()) {
            return failures;
        }
        List<Skill> skills =
                batch.stream().map(skill -> new Skill(skill, SkillState.ACTIVE)).toList();
        try {
            call(Executors.callable(() -> ranker.prepare(skills)), BATCH_TIMEOUT);
            synchronized (this) {
                batch.forEach(waiting::remove);
                batch.forEach(skill -> prepared.add(skill.content()));
            }
            return 0;
        } catch (ExecutionException | TimeoutException e) {
            report(
                    preparing,
                    "The ranker could not prepare some skills, so they are ranked by words. ",
                    e,
                    BATCH_TIMEOUT);
            int inARow = e instanceof TimeoutException ? MOST_FAILURES : failures + 1;
            int half = batch.size() / 2;
            if (half == 0) {
                putOff(batch);
                return inARow;
            }
            return prepareBatch(batch.subList(half, batch.size()), prepareBatch(batch.subList(0, half), inARow));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SkillException("The ranker's thread was interrupted.", e);
        }
    }

    private synchronized void putOff(List<Definition> skills) {
        skills.stream().filter(waiting::remove).forEach(failed::add);
    }

    /** Has the ranker erase a tenant, once none of that tenant's skills is on its way to it. Returns what remains. */
    List<String> erase(String tenant) {
        synchronized (this) {
            Stream.of(waiting, failed)
                    .forEach(skills -> skills.removeIf(skill -> skill.tenant().equals(tenant)));
        }
        turn.lock();
        try {
            return ranker.eraseTenant(tenant)
                    ? List.of()
                    : List.of("Whatever the SkillRanker keeps, since it does not implement eraseTenant.");
        } finally {
            turn.unlock();
        }
    }

    private <T> T call(Callable<T> work, Duration limit)
            throws ExecutionException, TimeoutException, InterruptedException {
        return Workers.await(settings.workers().submit(THREAD, work), limit);
    }

    private static void report(Poll poll, String effect, Exception failure, Duration limit) {
        Throwable cause = failure.getCause();
        poll.failed(
                effect
                        + (cause == null
                                ? "It did not answer in " + limit.toMillis() + " ms."
                                : Text.cut(Text.reason(cause), 300)),
                cause);
    }

    RegistryStatus.Poll status() {
        return Stream.of(ranking, task, preparing)
                .filter(poll -> poll.failure().isPresent())
                .findFirst()
                .orElse(ranking)
                .status();
    }
}
