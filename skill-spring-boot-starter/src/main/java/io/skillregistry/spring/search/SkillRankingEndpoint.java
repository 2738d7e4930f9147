package io.skillregistry.spring.search;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.EndpointResponses;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** The {@code skillranking} web endpoint, which says why a skill was or was not offered. Safe for any number of threads. */
@WebEndpoint(id = "skillranking", defaultAccess = Access.READ_ONLY)
final class SkillRankingEndpoint {

    private static final int DEFAULT_LIMIT = 20;

    private final Registry registry;

    SkillRankingEndpoint(Registry registry) {
        this.registry = registry;
    }

    /** Answers with the best matches for a message, and with where one named skill stands. */
    @ReadOperation
    WebEndpointResponse<Map<String, Object>> rank(
            String query, @Nullable String skill, @Nullable String tenant, @Nullable Integer limit) {
        return EndpointResponses.respond(() -> {
            SkillView view = tenant == null ? registry : registry.forTenant(tenant);
            return answer(view, query, skill, limit == null ? DEFAULT_LIMIT : limit);
        });
    }

    private static Map<String, Object> answer(SkillView view, String query, @Nullable String name, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative.");
        }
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
