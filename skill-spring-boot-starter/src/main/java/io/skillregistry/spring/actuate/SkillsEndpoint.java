package io.skillregistry.spring.actuate;

import static io.skillregistry.spring.internal.EndpointResponses.respond;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.spring.internal.Actors;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import io.skillregistry.spring.mcp.McpSkillProblems;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * The {@code skills} web endpoint: read-only, and not exposed, until the application says otherwise, as {@code management.endpoints.web.exposure.include=*} and {@code management.endpoints.access.default} also do. Safe for any number
 * of threads. An unknown name is a 404, a bad value a 400, and a store or a tenant that cannot be read a 503.
 */
@WebEndpoint(id = "skills", defaultAccess = Access.READ_ONLY)
public final class SkillsEndpoint {

    private final Registry registry;
    private final SkillOperations operations;
    private final McpSkillProblems mcp;

    SkillsEndpoint(Registry registry, McpSkillProblems mcp) {
        this.registry = registry;
        this.operations = new SkillOperations(registry);
        this.mcp = mcp;
    }

    /** Lists the skills and the problems. With {@code q}, {@code offset} or {@code limit}, it lists a part of each. */
    @ReadOperation
    WebEndpointResponse<Map<String, Object>> list(
            @Nullable String state,
            @Nullable String scope,
            @Nullable String tenant,
            @Nullable String q,
            @Nullable Integer offset,
            @Nullable Integer limit) {
        return respond(() -> {
            long from = Objects.requireNonNullElse(offset, 0);
            long most = Objects.requireNonNullElse(limit, Integer.MAX_VALUE);
            if (from < 0 || most < 0) {
                throw new IllegalArgumentException("The offset and the limit must be 0 or more.");
            }
            SkillView view = operations.view(tenant);
            List<Skill> skills = view.list().stream()
                    .filter(SkillOperations.matching(state, scope))
                    .filter(skill -> q == null || holds(skill.fullName() + " " + skill.description(), q))
                    .toList();
            List<Problem> problems = Stream.concat(view.problems().stream(), mcp.in(view).stream())
                    .filter(problem -> q == null || holds(problem.toString(), q))
                    .sorted(Comparator.comparing(Problem::severity).reversed())
                    .toList();
            Map<String, Object> json = new LinkedHashMap<>();
            json.put(
                    "skills",
                    skills.stream()
                            .skip(from)
                            .limit(most)
                            .map(Descriptions::skill)
                            .toList());
            json.put(
                    "problems",
                    problems.stream()
                            .skip(from)
                            .limit(most)
                            .map(Descriptions::problem)
                            .toList());
            if (q != null || offset != null || limit != null) {
                json.put("totalSkills", skills.size());
                json.put("totalProblems", problems.size());
            }
            Descriptions.putSources(registry.status(), json);
            return json;
        });
    }

    private static boolean holds(String text, String part) {
        return text.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }

    /** Says why a skill is in its state, and where it comes from. */
    @ReadOperation
    WebEndpointResponse<Map<String, Object>> explain(@Selector String name, @Nullable String tenant) {
        return respond(() -> Descriptions.explanation(operations.explain(name, tenant)));
    }

    /**
     * Stores a state, and answers as {@link #explain} does, so that a masked write shows. With {@code force} the name is
     * taken as a full name that no skill needs to have.
     */
    @WriteOperation
    WebEndpointResponse<Map<String, Object>> setState(
            SecurityContext security,
            @Selector String name,
            String state,
            @Nullable String scope,
            @Nullable String tenant,
            @Nullable Boolean force) {
        return respond(() ->
                write(security, name, Choices.parse(SkillState.class, "state", state), store(scope, tenant), force));
    }

    /** Clears a stored state, on the terms of {@link #setState}. */
    @DeleteOperation
    WebEndpointResponse<Map<String, Object>> clearState(
            SecurityContext security,
            @Selector String name,
            @Nullable String scope,
            @Nullable String tenant,
            @Nullable Boolean force) {
        return respond(() -> write(security, name, null, store(scope, tenant), force));
    }

    /** Reloads, and answers with the counts. */
    @WriteOperation
    Map<String, Object> reload() {
        registry.reload();
        return Descriptions.summary(registry);
    }

    private Map<String, Object> write(
            SecurityContext security,
            String name,
            @Nullable SkillState state,
            StateScope store,
            @Nullable Boolean force) {
        return Actors.as(
                security.getPrincipal(),
                () -> Boolean.TRUE.equals(force)
                        ? operations.force(name, state, store)
                        : Descriptions.explanation(operations.write(name, state, store)));
    }

    /** Never guesses: a write meant for one tenant must not land in a store that all share. */
    private static StateScope store(@Nullable String scope, @Nullable String tenant) {
        if (tenant != null && (scope == null || scope.equalsIgnoreCase("tenant"))) {
            return StateScope.tenant(tenant);
        }
        if (tenant == null && ("user".equalsIgnoreCase(scope) || "project".equalsIgnoreCase(scope))) {
            return StateScope.parse(requireNonNull(scope));
        }
        throw new IllegalArgumentException("Give either a scope, which is user or project, or a tenant.");
    }
}
