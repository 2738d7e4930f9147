package io.skillregistry.spring.search;

import io.skillregistry.Registry;
import io.skillregistry.spring.internal.EndpointResponses;
import io.skillregistry.spring.internal.SkillOperations;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** The {@code skillranking} web endpoint, which says why a skill was or was not offered. Safe for any number of threads. */
@WebEndpoint(id = "skillranking", defaultAccess = Access.READ_ONLY)
final class SkillRankingEndpoint {

    private static final int DEFAULT_LIMIT = 20;

    private final SkillOperations skills;

    SkillRankingEndpoint(Registry registry) {
        this.skills = new SkillOperations(registry);
    }

    /** Answers with the best matches for a message, and with where one named skill stands. */
    @ReadOperation
    WebEndpointResponse<Map<String, Object>> rank(
            String query, @Nullable String skill, @Nullable String tenant, @Nullable Integer limit) {
        return EndpointResponses.respond(
                () -> skills.rank(query, skill, tenant, limit == null ? DEFAULT_LIMIT : limit));
    }
}
