package io.skillregistry.internal.registry;

import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls the application's ranker, so that one that is slow, broken or wrong cannot harm a chat. */
final class RankerCalls {

    private static final String THREAD = "skills-ranker";

    private final SkillRanker ranker;
    private final Settings settings;
    private final AtomicBoolean closed;
    private final Poll ranking;
    private final RankerQueue preparing;
    private final AtomicBoolean retrying = new AtomicBoolean();

    RankerCalls(SkillRanker ranker, Settings settings, AtomicBoolean closed) {
        this.ranker = ranker;
        this.settings = settings;
        this.closed = closed;
        this.ranking = Poll.onDemand("ranker", settings.clock());
        this.preparing = new RankerQueue(ranker, settings, closed);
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
        preparing.add(skills);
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
        return (ranking.failure().isEmpty() && preparing.poll().failure().isPresent() ? preparing.poll() : ranking)
                .status();
    }
}
