package io.skillregistry.internal.state;

import io.skillregistry.SkillState;
import java.util.LinkedHashMap;
import java.util.Map;

/** Everything that decides states for one tenant, or for none. The maps never change. */
public record Layers(
        Map<String, SkillState> tenant,
        Map<String, SkillState> project,
        Map<String, SkillState> user,
        Defaults defaults) {

    /** Returns a state as files and properties spell it. */
    public static String word(SkillState state) {
        return switch (state) {
            case DISABLE -> "disable";
            case ENABLE -> "enable";
            case ACTIVE -> "active";
        };
    }

    public Layers withTenant(Map<String, SkillState> states) {
        return new Layers(states, project, user, defaults);
    }

    /** Returns the layers with the entries for one name only, which is all that an event about that name must keep. */
    Layers only(String name) {
        return new Layers(only(name, tenant), only(name, project), only(name, user), defaults);
    }

    private static Map<String, SkillState> only(String name, Map<String, SkillState> states) {
        SkillState state = states.get(name);
        return state == null ? Map.of() : Map.of(name, state);
    }

    /** Returns a skill's effective state. This is the one place that knows which layer beats which. */
    public SkillState state(String name, boolean modelInvocable) {
        SkillState state = project.get(name);
        if (state != SkillState.DISABLE) {
            state = tenant.getOrDefault(name, state);
        }
        if (state == null) {
            state = user.get(name);
        }
        if (state == null) {
            Defaults.Rule rule = defaults.match(name);
            state = rule == null ? defaults.state() : rule.state();
        }
        return state == SkillState.ACTIVE && !modelInvocable ? SkillState.ENABLE : state;
    }

    /** Returns each layer that has a value for the name, highest first. */
    public Map<String, SkillState> values(String name) {
        Defaults.Rule rule = defaults.match(name);
        Map<String, SkillState> values = new LinkedHashMap<>();
        values.compute("tenant", (layer, none) -> tenant.get(name));
        values.compute("project", (layer, none) -> project.get(name));
        values.compute("user", (layer, none) -> user.get(name));
        values.compute("pattern", (layer, none) -> rule == null ? null : rule.state());
        values.put("default", defaults.state());
        return values;
    }

    /** Names the layer that {@link #state} took its answer from. */
    public String decidedBy(String name, boolean modelInvocable) {
        if (state(name, modelInvocable) != state(name, true)) {
            return "frontmatter";
        }
        return project.get(name) == SkillState.DISABLE
                ? "project"
                : values(name).keySet().iterator().next();
    }
}
