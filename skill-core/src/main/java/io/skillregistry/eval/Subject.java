package io.skillregistry.eval;

import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillView;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.internal.load.EvalCases;
import io.skillregistry.internal.registry.PinnedView;
import io.skillregistry.internal.registry.Trial;
import io.skillregistry.internal.search.Search;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One side of an evaluation: a content of a skill, or its absence, among the other skills.
 *
 * @param view what the model gets: no skill in it has an {@code evals} folder, and none is replaced while it is open
 * @param skill with all its files; null for a baseline with no skill
 */
record Subject(
        PinnedView view,
        @Nullable String tenant,
        String name,
        @Nullable Skill skill,
        String digest) {

    static Subject of(SkillView trial, @Nullable String tenant, String name) {
        Skill skill = trial.get(name).orElse(null);
        PinnedView view = PinnedView.of(Trial.masked(trial, EvalCases::hiddenFrom));
        return new Subject(view, tenant, name, skill, skill == null ? "" : skill.digest());
    }

    /** A chat never waits for the index, and is ranked by descriptions alone until it is built. A result must not be. */
    void awaitIndex() {
        if (Search.isAvailable()) {
            view.search("", 0);
        }
    }

    /** The list names no file, so it is made with nothing hidden, which saves reading each skill's folder again. */
    boolean isOffered(String prompt) {
        return Trial.masked(view, whole -> whole)
                .forModel()
                .listing(prompt)
                .described()
                .contains(name);
    }

    /** Returns whether the prompt is the skill's slash command, which loads it with no list and no model. */
    boolean isInvokedBy(SkillAgent agent, String prompt) {
        try (Turn turn = agent.turn(tenant, List.of(view)).toolCalls(false)) {
            turn.prepare(List.of(Message.of(Message.Role.USER, prompt)));
            return turn.usage().skills().stream().anyMatch(use -> use.name().equals(name));
        }
    }

    int rank(String prompt) {
        List<SkillMatch> matches = skill == null || !Search.isAvailable() ? List.of() : view.rank(prompt, view.count());
        return matches.stream().map(match -> match.skill().fullName()).toList().indexOf(name) + 1;
    }
}
