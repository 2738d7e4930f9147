package io.skillregistry.internal.registry;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Gives the ranker the skills to prepare, in the background. Tenants take turns, a batch each. A batch that fails is halved
 * until what the ranker refuses stands alone, and that is tried again after a pause, so it holds up no other skill.
 */
final class RankerQueue {
    private static final String THREAD = "skills-ranker";
    private static final int BATCH = 32;
    private static final Duration BATCH_TIMEOUT = Duration.ofMinutes(2);

    /** After this many failures in a row, the rest of a tenant's skills wait for the pause too. */
    private static final int MOST_FAILURES = 16;

    private final SkillRanker ranker;
    private final Workers workers;
    private final AtomicBoolean closed;
    private final Poll runs;
    private final Poll retries;

    /** The contents that the ranker has had, the skills that it still needs, and those that failed. This object's lock guards them. */
    private final Set<Object> prepared = Collections.newSetFromMap(new WeakHashMap<>());

    private final Set<Definition> waiting = Collections.newSetFromMap(new WeakHashMap<>());
    private final Set<Definition> failed = Collections.newSetFromMap(new WeakHashMap<>());

    /** The calls that have failed since one succeeded for the tenant whose turn it is. Only the running task uses it. */
    private int failures;

    RankerQueue(SkillRanker ranker, Settings settings, AtomicBoolean closed) {
        this.ranker = ranker;
        this.workers = settings.workers();
        this.closed = closed;
        this.runs = Poll.onDemand("ranker", settings.clock());
        this.retries = Poll.onDemand("ranker", settings.clock());
    }

    /** Returns the poll that shows its failures. */
    Poll poll() {
        return runs.failure().isPresent() ? runs : retries;
    }

    void add(List<Skill> skills) {
        synchronized (this) {
            skills.stream()
                    .map(Skill::definition)
                    .filter(skill -> !prepared.contains(skill.content()) && !failed.contains(skill))
                    .forEach(waiting::add);
            if ((waiting.isEmpty() && !isRetryDue()) || closed.get()) {
                return;
            }
        }
        runs.runSoon(workers, THREAD, this::run);
    }

    private boolean isRetryDue() {
        return retries.failure().isPresent() && retries.isDue();
    }

    private void run() {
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
            for (List<Definition> tenants : round) {
                failures = isRetry && givenUp >= 2 ? MOST_FAILURES : 0;
                prepare(tenants.subList(0, Math.min(BATCH, tenants.size())));
                givenUp = failures >= MOST_FAILURES ? givenUp + 1 : 0;
                if (givenUp > 0) {
                    putOff(tenants);
                }
            }
        }
        synchronized (this) {
            if (isRetry && failed.isEmpty()) {
                retries.succeeded();
            }
        }
        runs.succeeded();
    }

    /** Returns the waiting skills of each tenant, and the shared ones, in a random order. */
    private synchronized List<List<Definition>> round() {
        List<Definition> all = new ArrayList<>(waiting);
        Collections.shuffle(all);
        List<List<Definition>> round = new ArrayList<>(
                all.stream().collect(Collectors.groupingBy(Definition::owner)).values());
        Collections.shuffle(round);
        return round;
    }

    private void prepare(List<Definition> batch) {
        if (failures >= MOST_FAILURES || closed.get()) {
            return;
        }
        List<Skill> skills =
                batch.stream().map(skill -> new Skill(skill, SkillState.ACTIVE)).toList();
        try {
            Workers.await(workers.submit(THREAD, Executors.callable(() -> ranker.prepare(skills))), BATCH_TIMEOUT);
            failures = 0;
            synchronized (this) {
                batch.forEach(skill -> {
                    waiting.remove(skill);
                    prepared.add(skill.content());
                });
            }
        } catch (ExecutionException | TimeoutException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            retries.failed(
                    "The ranker could not prepare some skills, so they are ranked by words. "
                            + Text.cut(Text.reason(cause), 300),
                    cause);
            failures = e instanceof TimeoutException ? MOST_FAILURES : failures + 1;
            if (batch.size() == 1) {
                putOff(batch);
            } else {
                prepare(batch.subList(0, batch.size() / 2));
                prepare(batch.subList(batch.size() / 2, batch.size()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SkillException("The ranker's thread was interrupted.", e);
        }
    }

    private synchronized void putOff(List<Definition> skills) {
        skills.stream().filter(waiting::remove).forEach(failed::add);
    }
}
