package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SkillLayers;
import io.skillregistry.internal.search.Indexer;
import io.skillregistry.internal.state.Layers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions that one view draws on: those that all share, on top of them one tenant's own, and on top of both an overlay.
 *
 * @param ownIndex the search index of the tenant's own skills
 */
record ViewCatalog(Catalog shared, Catalog own, @Nullable Indexer ownIndex, Overlay overlay) {

    ViewCatalog with(Overlay other) {
        return new ViewCatalog(shared, own, ownIndex, other);
    }

    @Nullable
    Definition get(String fullName) {
        Optional<Definition> other = overlay.skills().get(fullName);
        if (other != null) {
            return other.orElse(null);
        }
        Definition definition = own.get(fullName);
        return definition != null ? definition : shared.get(fullName);
    }

    /** Like {@link #get}, but also gives a version that is staged for anyone, if its name has no other. */
    @Nullable
    Definition getOrStaged(String fullName) {
        Definition found = get(fullName);
        return found != null
                ? found
                : Stream.of(own, shared)
                        .flatMap(each -> Stream.ofNullable(each.staged()))
                        .flatMap(staged -> Stream.ofNullable(staged.skills().get(fullName)))
                        .findFirst()
                        .orElse(null);
    }

    /** Returns a skill's effective state. */
    SkillState state(Definition skill, Layers layers) {
        if (overlay.activated().contains(skill.fullName())) {
            return skill.header().modelInvocable() ? SkillState.ACTIVE : SkillState.ENABLE;
        }
        // Even as a slash command, the shared skill would give the tenant instructions and tools that it meant to
        // replace.
        if (skill.scope() != SkillScope.TENANT && own.mayOverride(skill)) {
            return SkillState.DISABLE;
        }
        return layersOf(skill, layers).state(skill.fullName(), isModelInvocable(skill));
    }

    boolean isModelInvocable(Definition skill) {
        return skill.header().modelInvocable()
                && !isBehindBrokenOverride(skill)
                && !shared.switches().keepsFromModel(skill);
    }

    /** Returns the layers as they hold for one skill. */
    Layers layersOf(Definition skill, Layers layers) {
        return SkillLayers.of(skill, layers, shared, this::get);
    }

    /** Returns whether a skill is served only because a file that may have overridden it is broken. */
    boolean isBehindBrokenOverride(Definition skill) {
        Catalog its = skill.scope() == SkillScope.TENANT ? own : shared;
        // Another version stands where the catalog's own does.
        Definition listed = overlay.skills().containsKey(skill.fullName())
                ? Objects.requireNonNullElse(its.get(skill.fullName()), skill)
                : skill;
        return its.isBehindBrokenOverride(listed) || (skill.scope() != SkillScope.TENANT && own.mayOverride(skill));
    }

    /** Returns whether a definition is the one that its name stands for here. */
    boolean holds(Definition definition) {
        return definition.equals(get(definition.fullName()));
    }

    List<Definition> all() {
        if (!overlay.skills().isEmpty()) {
            return overlay.patch(with(Overlay.NONE).all(), Definition::fullName, this::get);
        }
        return own.isEmpty() ? shared.all() : merge(shared.all(), own.all());
    }

    List<Definition> byPartialName(int step, String name) {
        List<Definition> matches = shared.byPartialName(step, name);
        if (own.isEmpty() && overlay.skills().isEmpty()) {
            return matches;
        }
        return merge(
                matches,
                Stream.concat(Stream.of(own), overlay.catalogs().stream())
                        .flatMap(each -> each.byPartialName(step, name).stream())
                        .filter(this::holds)
                        .toList());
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
