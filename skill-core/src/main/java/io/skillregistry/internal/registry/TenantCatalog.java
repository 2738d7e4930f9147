package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.state.Layers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions that one view draws on: those that all share, and on top of them one tenant's own. */
record TenantCatalog(Catalog shared, Catalog own, List<Search> searches) {

    @Nullable
    Definition get(String fullName) {
        Definition definition = own.get(fullName);
        return definition != null ? definition : shared.get(fullName);
    }

    /** Returns the skill with this full name, or else the one that once had it. */
    @Nullable
    Definition getByAnyName(String name) {
        Definition definition = get(name);
        Definition renamed = definition == null ? shared.renamedFrom(name) : null;
        return renamed == null ? definition : get(renamed.fullName());
    }

    /** Returns a skill's effective state. */
    SkillState state(Definition skill, Layers layers) {
        // Even as a slash command, the shared skill would give the tenant instructions and tools that it meant to
        // replace.
        if (skill.scope() != SkillScope.TENANT && own.mayOverride(skill)) {
            return SkillState.DISABLE;
        }
        return layersOf(skill, layers).state(skill.fullName(), skill.header().modelInvocable() && !isUncovered(skill));
    }

    /** Returns the layers with what is set for the skill's other names moved to its present one. */
    Layers layersOf(Definition skill, Layers layers) {
        if (skill.formerNames().isEmpty()) {
            return layers.forSkill(skill.fullName(), List.of(), skill.doubtfulNames());
        }
        // A former name that another skill has now is that skill's, and may only lower this one's state.
        List<String> doubtful = new ArrayList<>(skill.doubtfulNames());
        doubtful.addAll(skill.formerNames());
        return layers.forSkill(skill.fullName(), vacated(skill), doubtful);
    }

    private List<String> vacated(Definition skill) {
        return skill.formerNames().stream()
                .filter(name -> shared.get(name) == null)
                .toList();
    }

    /**
     * Returns the names to store a skill's state under: each of its names that has an entry, or else its full name. So an
     * entry under a former name is changed or cleared in place, where older replicas still read it.
     */
    List<String> namesToWrite(Definition skill, Map<String, SkillState> stored) {
        List<String> names = Stream.concat(Stream.of(skill.fullName()), vacated(skill).stream())
                .filter(stored::containsKey)
                .toList();
        return names.isEmpty() ? List.of(skill.fullName()) : names;
    }

    /** Returns whether a skill is served only because a file that may have overridden it is broken. */
    boolean isUncovered(Definition skill) {
        return skill.scope() == SkillScope.TENANT
                ? own.isUncovered(skill)
                : shared.isUncovered(skill) || own.mayOverride(skill);
    }

    /** Returns whether a definition is the one that its name stands for here. */
    boolean holds(Definition definition) {
        return definition.equals(get(definition.fullName()));
    }

    List<Definition> all() {
        return own.all().isEmpty() ? shared.all() : merge(shared.all(), own.all());
    }

    List<Definition> byPartialName(int step, String name) {
        List<Definition> matches = shared.byPartialName(step, name);
        return own.all().isEmpty() ? matches : merge(matches, own.byPartialName(step, name));
    }

    private List<Definition> merge(List<Definition> lower, List<Definition> upper) {
        return Stream.concat(lower.stream().filter(this::holds), upper.stream())
                .sorted(Comparator.comparing(Definition::fullName))
                .toList();
    }

    /** Returns the definitions of a name that lost, highest first. */
    List<Definition> overridden(String fullName) {
        List<Definition> lost = new ArrayList<>(own.overridden(fullName));
        Definition below = shared.get(fullName);
        if (below != null && !holds(below)) {
            lost.add(below);
        }
        lost.addAll(shared.overridden(fullName));
        return lost;
    }
}
