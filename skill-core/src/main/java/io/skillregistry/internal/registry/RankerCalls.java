package io.skillregistry.internal.registry;

import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls the application's ranker, so that one that is slow, broken or wrong cannot harm a chat. */
final class RankerCalls {

    private static final String THREAD = "skills-ranker";
    private static final int BATCH = 32;
    private static final Duration BATCH_TIMEOUT = Duration.ofMinutes(2);

    private final SkillRanker ranker;
    private final Settings settings;
    private final AtomicBoolean closed;
    private final Poll ranking;
    private final Poll preparing;
    private final AtomicBoolean retrying = new AtomicBoolean();

    /** The contents that the ranker has had, and the skills that it still needs. This object's lock guards both. */
    private final Set<Object> prepared = Collections.newSetFromMap(new WeakHashMap<>());

    private final Set<Definition> waiting = Collections.newSetFromMap(new WeakHashMap<>());

    RankerCalls(SkillRanker ranker, Settings settings, AtomicBoolean closed) {
        this.ranker = ranker;
        this.settings = settings;
        this.closed = closed;
        this.ranking = Poll.onDemand("ranker", settings.clock());
        this.preparing = Poll.onDemand("ranker", settings.clock());
    }

    /** Returns the ranker's choice among the candidates, or nothing if it fails. */
    List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
        prepare(candidates.stream().map(SkillMatch::skill).toList());
        // After a failure, one request finds out whether the ranker is back, and the others do not wait for it.
        boolean retry = ranking.failure().isPresent();
        if (closed.get() || !ranking.isDue() || (retry && !retrying.compareAndSet(false, true))) {
            return List.of();
        }
        try {
            return call(
                            ranking,
                            "The ranker failed, so skills are ranked by words.",
                            settings.rankerTimeout(),
                            () -> among(candidates, ranker.rank(query, candidates)))
                    .orElse(List.of());
        } finally {
            if (retry) {
                retrying.set(false);
            }
        }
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
                    .filter(skill -> !prepared.contains(skill.content()))
                    .forEach(waiting::add);
            if (waiting.isEmpty() || closed.get()) {
                return;
            }
        }
        preparing.runSoon(settings.workers(), THREAD, this::prepareWaiting);
    }

    private void prepareWaiting() {
        List<Skill> rest = new ArrayList<>();
        synchronized (this) {
            waiting.forEach(skill -> rest.add(new Skill(skill, SkillState.ACTIVE)));
        }
        // In a fixed order, one skill that the ranker always refuses would hold up all that come after it.
        Collections.shuffle(rest);
        for (int i = 0; i < rest.size() && !closed.get(); i += BATCH) {
            List<Skill> batch = List.copyOf(rest.subList(i, Math.min(i + BATCH, rest.size())));
            if (call(
                            preparing,
                            "The ranker could not prepare some skills, so they are ranked by words.",
                            BATCH_TIMEOUT,
                            Executors.callable(() -> ranker.prepare(batch), true))
                    .isEmpty()) {
                return;
            }
            synchronized (this) {
                batch.forEach(skill -> {
                    waiting.remove(skill.definition());
                    prepared.add(skill.definition().content());
                });
            }
        }
    }

    private <T> Optional<T> call(Poll poll, String effect, Duration limit, Callable<T> work) {
        try {
            T result = Workers.await(settings.workers().submit(THREAD, work), limit);
            poll.succeeded();
            return Optional.of(result);
        } catch (TimeoutException e) {
            poll.failed(effect + " It did not answer in " + limit.toMillis() + " ms.", null);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            poll.failed(effect + " " + Text.cut(Text.reason(cause), 300), cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }

    RegistryStatus.Poll status() {
        return (ranking.failure().isEmpty() && preparing.failure().isPresent() ? preparing : ranking).status();
    }
}
