package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.search.Search;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One snapshot's prompt section and search. */
final class PromptSections {

    /** The most characters in a section, and whether this registry has yet said that they ran out. */
    record Budget(int characters, AtomicBoolean announced) {

        /** Takes the configured number, in which 0 means no limit. */
        static Budget of(int characters) {
            return new Budget(characters == 0 ? Integer.MAX_VALUE : characters, new AtomicBoolean());
        }
    }

    /** No entry of the list is shorter, which bounds how many matches a budget can use. */
    private static final int SHORTEST_ENTRY = 12;

    private final Snapshot snapshot;
    private final Budget budget;
    private final List<Definition> active;
    private final @Nullable String fitting;
    private volatile @Nullable String whole;

    PromptSections(Snapshot snapshot, Budget budget) {
        this.snapshot = snapshot;
        this.budget = budget;
        this.active =
                snapshot.active().stream().map(ApiAccess.get()::definition).toList();
        this.fitting = Section.plain(active, budget.characters());
        this.whole = fitting;
    }

    boolean exceedsBudget() {
        return fitting == null;
    }

    String section() {
        String text = whole;
        if (text == null) {
            text = requireNonNull(Section.plain(active, Integer.MAX_VALUE));
            // For each of many tenants, this could be megabytes.
            whole = snapshot.layers().tenant().isEmpty()
                            && snapshot.catalog().own().all().isEmpty()
                    ? text
                    : null;
        }
        return text;
    }

    String section(String query) {
        if (fitting != null) {
            return fitting;
        }
        boolean searchable = Search.isAvailable();
        if (budget.announced().compareAndSet(false, true)) {
            RegistryLog.get()
                    .log(
                            System.Logger.Level.INFO,
                            "The " + active.size() + " active skills do not fit skills.prompt.budget ("
                                    + budget.characters()
                                    + " characters), so prompts list "
                                    + (searchable ? "the best matches." : "the first by name. " + Search.MISSING));
        }
        Set<Definition> order = new LinkedHashSet<>();
        int most = budget.characters() / SHORTEST_ENTRY + 1;
        if (searchable && !query.isBlank()) {
            order.addAll(search(snapshot, query, most));
        }
        Iterator<Definition> all = Stream.concat(
                        order.stream(), active.stream().filter(skill -> !order.contains(skill)))
                .iterator();
        return Section.within(all, active.size(), budget.characters(), searchable);
    }

    static List<Definition> search(Snapshot snapshot, String query, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative");
        }
        Snapshot model = snapshot.forModel();
        TenantCatalog catalog = model.catalog();
        List<Definition> ranked = Search.rank(
                catalog.searches(),
                query,
                Math.max(limit, 1),
                found -> catalog.holds(found) && model.skill(found) != null);
        String name = query.strip();
        Stream<Definition> exact = Stream.of(
                        Stream.ofNullable(catalog.get(name)),
                        catalog.byPartialName(0, name).stream(),
                        catalog.byPartialName(1, name).stream())
                .flatMap(each -> each);
        return Stream.concat(exact.filter(found -> model.skill(found) != null), ranked.stream())
                .distinct()
                .limit(limit)
                .toList();
    }
}
