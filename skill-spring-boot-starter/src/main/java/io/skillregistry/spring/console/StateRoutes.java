package io.skillregistry.spring.console;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.Explanation;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Shows what each store holds, and changes it. */
record StateRoutes(SkillOperations skills) {

    /** A null state clears the stored one. */
    private record Write(String name, @Nullable SkillState state, StateScope store) {

        static Write of(ServerRequest request) throws ServletException, IOException {
            Map<String, String> body = requireNonNullElse(
                    request.body(new ParameterizedTypeReference<Map<String, String>>() {}), Map.of());
            String name = body.get("name");
            String state = body.get("state");
            if (name == null || name.isBlank()) {
                throw new IllegalArgumentException("Give 'name' in the JSON body.");
            }
            // Ignoring it would put a write that is meant for one tenant in a store that all share.
            if (Http.tenant(request) != null || body.containsKey("tenant")) {
                throw new IllegalArgumentException("To write for a tenant, give the 'scope' as tenant:ID.");
            }
            return new Write(
                    name,
                    state == null ? null : Choices.parse(SkillState.class, "state", state),
                    StateScope.parse(requireNonNullElse(body.get("scope"), "project")));
        }
    }

    void addTo(RouterFunctions.Builder api) {
        api.GET("/store", this::store);
        api.POST("/store/remove", request -> {
            Write write = Write.of(request);
            return Http.json(skills.force(write.name(), null, write.store()));
        });
        api.POST("/state", request -> write(Write.of(request)));
        api.POST("/cycle", request -> {
            Write write = Write.of(request);
            Skill skill = skills.view(write.store().tenantId().orElse(null)).require(write.name());
            // It cycles from the stored value where there is one, so that a masked state can still change.
            SkillState stored = skills.registry().statesAt(write.store()).getOrDefault(skill.fullName(), skill.state());
            return write(new Write(skill.fullName(), stored.next(), write.store()));
        });
    }

    private ServerResponse write(Write write) {
        Explanation why = skills.write(write.name(), write.state(), write.store());
        return Http.json(Map.of(
                "skill",
                Descriptions.row(why),
                "masked",
                write.state() != null && why.skill().state() != write.state()));
    }

    private ServerResponse store(ServerRequest request) {
        String tenant = Http.tenant(request);
        SkillView view = skills.view(tenant);
        Map<String, SkillState> states =
                new TreeMap<>(skills.registry().statesAt(StateScope.parse(Http.text(request, "scope"))));
        return Http.page(request, states.entrySet(), entry -> {
            Map<String, Object> json =
                    new LinkedHashMap<>(Map.of("name", entry.getKey(), "stored", Choices.word(entry.getValue())));
            view.get(entry.getKey())
                    .ifPresent(skill -> json.put("skill", Descriptions.row(skills.explain(skill.fullName(), tenant))));
            return json;
        });
    }
}
