package io.skillregistry.internal.registry;

import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.search.Search;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions that one view draws on: those that all share, and on top of them one tenant's own. */
record TenantCatalog(Catalog shared, Catalog own, List<Search> searches) {

    @Nullable
    Definition get(String fullName) {
        Definition definition = own.get(fullName);
        return definition != null ? definition : shared.get(fullName);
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
