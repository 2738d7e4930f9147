package io.skillregistry.internal.state;

import io.skillregistry.SkillState;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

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
        List<String> names = List.of(name);
        return new Layers(
                lowest(name, names, tenant), lowest(name, names, project), lowest(name, names, user), defaults);
    }

    /**
     * Returns layers in which a skill's name stands for its other names too.
     *
     * @param former names that it has had. In each layer, the lowest state of any of its names counts.
     * @param doubtful names that it may have had. A state that is set for one of them can only lower the skill's, and
     *     gives way to a state that is stored for the skill itself.
     */
    public Layers forSkill(String name, List<String> former, List<String> doubtful) {
        if (former.isEmpty() && doubtful.isEmpty()) {
            return this;
        }
        Layers own =
                merged(name, Stream.concat(Stream.of(name), former.stream()).toList());
        Layers lowest = own;
        for (String other : doubtful) {
            boolean givesWay = !own.project.isEmpty()
                    || (project.get(other) != SkillState.DISABLE && !(own.tenant.isEmpty() && own.user.isEmpty()));
            boolean isSet = values(other).size() > 1;
            if (!givesWay && isSet && state(other, true).compareTo(lowest.state(name, true)) < 0) {
                lowest = merged(name, List.of(other));
            }
        }
        return lowest;
    }

    private Layers merged(String name, List<String> names) {
        return new Layers(
                lowest(name, names, tenant),
                lowest(name, names, project),
                lowest(name, names, user),
                defaults.forAnyOf(names));
    }

    private static Map<String, SkillState> lowest(String name, List<String> names, Map<String, SkillState> states) {
        return names.stream()
                .map(states::get)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .map(state -> Map.of(name, state))
                .orElse(Map.of());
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
