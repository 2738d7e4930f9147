package io.skillregistry.spring.internal;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Explanation;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What an operator can do with skills and their states. The Actuator's endpoints and the console both call it. */
public record SkillOperations(Registry registry) {

    /**
     * Returns the HTTP status for what an operation threw.
     *
     * @param otherwise for a plain {@code SkillException}: 503 where that means unreadable, 409 where it means not allowed
     */
    public static int status(RuntimeException e, int otherwise) {
        if (e instanceof AmbiguousSkillException || e instanceof IllegalArgumentException) {
            return 400;
        }
        return e instanceof SkillNotFoundException ? 404 : e instanceof StateStoreException ? 503 : otherwise;
    }

    public SkillView view(@Nullable String tenant) {
        return tenant == null ? registry : registry.forTenant(tenant);
    }

    public Explanation explain(String name, @Nullable String tenant) {
        return tenant == null ? registry.explain(name) : registry.explain(name, tenant);
    }

    /** Returns the test for a state and a scope as people type them. Null stands for any. */
    public static Predicate<Skill> matching(@Nullable String state, @Nullable String scope) {
        SkillState wantedState = state == null ? null : Choices.parse(SkillState.class, "state", state);
        SkillScope wantedScope = scope == null ? null : Choices.parse(SkillScope.class, "scope", scope);
        return skill -> (wantedState == null || skill.state() == wantedState)
                && (wantedScope == null || skill.scope() == wantedScope);
    }

    /** Stores a state, or clears it if it is null, and explains the result, so that a masked write shows. */
    public Explanation write(String name, @Nullable SkillState state, StateScope store) {
        Skill skill = state == null ? registry.clearState(name, store) : registry.setState(name, state, store);
        return explain(skill.fullName(), store.tenantId().orElse(null));
    }

    /** Like {@link #write}, for an exact full name that no skill needs to have. */
    public Map<String, Object> force(String name, @Nullable SkillState state, StateScope store) {
        if (state == null) {
            registry.removeState(name, store);
        } else {
            registry.putState(name, state, store);
        }
        return Map.of("name", name, "store", store.toString(), "stored", state == null ? "" : Choices.word(state));
    }

    /** Gives the best matches for a message, and where one named skill stands. */
    public Map<String, Object> rank(String query, @Nullable String name, @Nullable String tenant, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative.");
        }
        SkillView view = view(tenant);
        Skill asked = name == null ? null : view.require(name);
        List<SkillMatch> ranking = view.rank(query, asked == null ? limit : Integer.MAX_VALUE);
        SkillListing list = view.listing(query);
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("exceedsBudget", view.exceedsBudget());
        if (asked != null) {
            int position = ranking.stream()
                    .map(match -> match.skill().fullName())
                    .toList()
                    .indexOf(asked.fullName());
            answer.put("skill", describe(asked, ranking, position, list));
        }
        answer.put(
                "ranking",
                IntStream.range(0, Math.min(limit, ranking.size()))
                        .mapToObj(i -> describe(ranking.get(i).skill(), ranking, i, list))
                        .toList());
        return answer;
    }

    private static Map<String, Object> describe(
            Skill skill, List<SkillMatch> ranking, int position, SkillListing list) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("name", skill.fullName());
        entry.put("state", Choices.word(skill.state()));
        if (position >= 0) {
            entry.put("rank", position + 1);
            entry.put("score", ranking.get(position).score());
        }

        entry.put(
                "listed",
                list.described().contains(skill.fullName())
                        ? "described"
                        : list.named().contains(skill.fullName()) ? "named" : "no");
        return entry;
    }
}
