package io.skillregistry.internal.state;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillState;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Everything that decides states for one tenant, or for none. The maps never change. */
public record Layers(
        Map<String, SkillState> tenant,
        Map<String, SkillState> project,
        Map<String, SkillState> user,
        Defaults defaults,
        AtomicReference<@Nullable OffSwitches> index) {

    public Layers(
            Map<String, SkillState> tenant,
            Map<String, SkillState> project,
            Map<String, SkillState> user,
            Defaults defaults) {
        this(tenant, project, user, defaults, new AtomicReference<>());
    }

    /** Returns its {@code disable} entries, which are indexed on first use. */
    public OffSwitches offSwitches() {
        return requireNonNull(
                index.updateAndGet(known -> known != null ? known : new OffSwitches(List.of(tenant, project, user))));
    }

    /** Returns the layers without the patterns that make a skill active, apart from {@code *}. */
    public Layers withoutGrants() {
        return new Layers(
                tenant,
                project,
                user,
                new Defaults(
                        defaults.state(),
                        defaults.rules().stream()
                                .filter(rule -> rule.state() != SkillState.ACTIVE
                                        || rule.pattern().equals("*"))
                                .toList()),
                index);
    }

    /** Returns layers in which the project has one skill off. */
    public Layers off(String name) {
        return new Layers(tenant, Map.of(name, SkillState.DISABLE), user, defaults);
    }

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

    /** Returns the layers with the entries for some names only, which is all that an event about them must keep. */
    Layers only(List<String> names) {
        return each(
                states ->
                        names.stream().filter(states::containsKey).collect(Collectors.toMap(name -> name, states::get)),
                defaults);
    }

    private Layers each(UnaryOperator<Map<String, SkillState>> change, Defaults under) {
        return new Layers(change.apply(tenant), change.apply(project), change.apply(user), under);
    }

    /**
     * Returns the layers for a skill that may have had other names. A state that is set for one of them can only lower the
     * skill's, and gives way to a state that is stored for the skill itself.
     */
    public Layers loweredBy(String name, List<String> doubtful) {
        Layers lowest = this;
        for (String other : doubtful) {
            boolean givesWay = project.containsKey(name)
                    || (project.get(other) != SkillState.DISABLE
                            && (tenant.containsKey(name) || user.containsKey(name)));
            boolean isSet = values(other).size() > 1;
            if (!givesWay && isSet && state(other, true).compareTo(lowest.state(name, true)) < 0) {
                lowest = merged(name, List.of(other)).each(states -> states, defaults.asFor(other));
            }
        }
        return lowest;
    }

    /** Returns layers that have, under one name, the lowest entry of some names. */
    public Layers merged(String name, List<String> names) {
        return each(
                states -> names.stream()
                        .map(states::get)
                        .filter(Objects::nonNull)
                        .min(Comparator.naturalOrder())
                        .map(state -> Map.of(name, state))
                        .orElse(Map.of()),
                defaults);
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
            state = defaults.stateOf(name);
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
