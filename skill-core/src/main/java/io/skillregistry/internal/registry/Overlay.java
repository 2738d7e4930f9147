package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.StateScope;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SortedLists;
import io.skillregistry.internal.load.Staged;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a view serves in place of some of its catalog's skills: staged versions, or those of a {@link Trial}. Immutable.
 *
 * @param skills by full name; empty for a skill that is left out
 * @param catalogs the small catalogs that those skills come from, to rank them and to keep their folders
 * @param activated the names that are active whatever state is stored
 * @param mask changes each definition that the view hands out
 */
record Overlay(
        SortedMap<String, Optional<Definition>> skills,
        List<Catalog> catalogs,
        Set<String> activated,
        @Nullable UnaryOperator<Definition> mask) {

    static final Overlay NONE = new Overlay(Collections.emptySortedMap(), List.of(), Set.of(), null);

    /** Returns the staged versions that one request gets. A tenant's own skill stays above any shared version. */
    static Overlay staged(ViewCatalog catalog, StateScope scope, @Nullable String conversation) {
        String tenant = scope.tenantId().orElse(null);
        Overlay overlay = NONE;
        Staged shared = catalog.shared().staged();
        if (shared != null) {
            overlay = overlay.with(
                    shared.skills(),
                    shared.servedTo(catalog.shared(), tenant, conversation).stream()
                            .filter(skill -> catalog.own().get(skill.fullName()) == null)
                            .toList());
        }
        Staged own = catalog.own().staged();
        return own == null ? overlay : overlay.with(own.skills(), own.servedTo(catalog.own(), tenant, conversation));
    }

    Overlay with(Catalog from, List<Definition> versions) {
        if (versions.isEmpty()) {
            return this;
        }
        SortedMap<String, Optional<Definition>> all = new TreeMap<>(skills);
        versions.forEach(version -> all.put(version.fullName(), Optional.of(version)));
        return new Overlay(
                all, Stream.concat(catalogs.stream(), Stream.of(from)).toList(), activated, mask);
    }

    boolean isEmpty() {
        return skills.isEmpty() && catalogs.isEmpty() && activated.isEmpty() && mask == null;
    }

    Overlay without(String fullName) {
        SortedMap<String, Optional<Definition>> all = new TreeMap<>(skills);
        all.put(fullName, Optional.empty());
        return new Overlay(all, catalogs, activated, mask);
    }

    Overlay activating(String fullName) {
        return new Overlay(
                skills,
                catalogs,
                Stream.concat(activated.stream(), Stream.of(fullName)).collect(Collectors.toSet()),
                mask);
    }

    /** Returns this overlay, but with an earlier one's choice for some names. */
    Overlay keeping(Overlay earlier, Set<String> names) {
        SortedMap<String, Optional<Definition>> all = new TreeMap<>(skills);
        names.forEach(name -> all.compute(name, (same, now) -> earlier.skills.get(name)));
        return all.equals(skills)
                ? this
                : new Overlay(
                        all,
                        Stream.concat(catalogs.stream(), earlier.catalogs.stream())
                                .distinct()
                                .toList(),
                        activated,
                        mask);
    }

    /** Leaves out the staged versions that a later catalog has neither staged nor released. No other version takes their place. */
    Overlay withoutEnded(ViewCatalog latest) {
        Overlay rest = this;
        for (Definition skill :
                skills.values().stream().flatMap(Optional::stream).toList()) {
            Catalog its = skill.scope() == SkillScope.TENANT ? latest.own() : latest.shared();
            boolean stands = Stream.concat(
                            Stream.of(its), Stream.ofNullable(its.staged()).map(Staged::skills))
                    .flatMap(each -> Stream.ofNullable(each.get(skill.fullName())))
                    .anyMatch(now ->
                            now.checksum() == skill.checksum() && now.version().equals(skill.version()));
            rest = stands ? rest : rest.without(skill.fullName());
        }
        return rest;
    }

    /** Returns the names for which a view with this overlay may differ, in order. */
    SortedSet<String> names() {
        SortedSet<String> names = new TreeSet<>(skills.keySet());
        names.addAll(activated);
        return names;
    }

    /** Returns a list in name order with the entries for {@link #names()} replaced, added or dropped. It copies nothing. */
    <T> List<T> patch(List<T> sorted, Function<T, String> nameOf, Function<String, @Nullable T> replacement) {

        NavigableMap<Integer, List<T>> runs = new TreeMap<>();
        int size = 0;
        int from = 0;
        for (String name : names()) {
            int at = SortedLists.indexOf(sorted, nameOf, name);
            List<T> kept = sorted.subList(from, at < 0 ? -at - 1 : at);
            from += kept.size() + (at < 0 ? 0 : 1);
            for (List<T> run :
                    List.of(kept, Stream.ofNullable(replacement.apply(name)).toList())) {
                runs.put(size, run);
                size += run.size();
            }
        }
        runs.put(size, sorted.subList(from, sorted.size()));
        return new Runs<>(runs, size + sorted.size() - from);
    }

    /** Lists one after another, each under the index at which it starts. */
    private static final class Runs<T> extends AbstractList<T> implements RandomAccess {
        private final NavigableMap<Integer, List<T>> runs;
        private final int size;

        Runs(NavigableMap<Integer, List<T>> runs, int size) {
            this.runs = runs;
            this.size = size;
        }

        @Override
        public T get(int index) {
            Map.Entry<Integer, List<T>> run = runs.floorEntry(Objects.checkIndex(index, size));
            return run.getValue().get(index - run.getKey());
        }

        @Override
        public int size() {
            return size;
        }
    }
}
