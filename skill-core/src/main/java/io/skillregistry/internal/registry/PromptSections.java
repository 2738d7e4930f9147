package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Skill;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.text.NamePattern;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One snapshot's prompt section. Each loaded tenant has one, so it keeps nothing that grows with the shared skills. */
final class PromptSections {

    /** No entry of the list is shorter, which bounds how many matches a budget can use. */
    private static final int SHORTEST_ENTRY = 12;

    private final Snapshot snapshot;
    private final SkillSearch search;
    private final @Nullable String fitting;
    private final List<String> names;
    private final int total;
    private final List<Definition> pinned;
    private volatile @Nullable String whole;

    PromptSections(Snapshot snapshot, SkillSearch search) {
        this.snapshot = snapshot;
        this.search = search;
        Snapshot plain = snapshot.plain();
        List<Skill> active = snapshot.active();
        this.fitting = Section.plain(active.stream().map(Skill::definition).iterator(), search.budget);
        this.whole = fitting;
        this.names = fitting == null
                ? List.of()
                : active.stream().map(Skill::fullName).toList();
        this.total = active.size();
        // Only the skills that an overlay names can be pinned with it and not without.
        this.pinned = fitting != null || search.pinned.isEmpty()
                ? List.of()
                : pinned(
                        plain == null || !plain.prompts(search).exceedsBudget()
                                ? active
                                : Stream.concat(
                                                plain.prompts(search).pinned.stream()
                                                        .map(Definition::fullName),
                                                snapshot.catalog().overlay().names().stream())
                                        .sorted()
                                        .flatMap(name -> Stream.ofNullable(snapshot.get(name)))
                                        .filter(skill -> skill.state() == SkillState.ACTIVE)
                                        .toList(),
                        search.pinned);
    }

    static Stream<Definition> active(Snapshot snapshot) {
        return snapshot.catalog().all().stream().filter(definition -> {
            Skill skill = snapshot.skill(definition);
            return skill != null && skill.state() == SkillState.ACTIVE;
        });
    }

    private List<Definition> pinned(List<Skill> active, List<NamePattern> patterns) {
        return patterns.stream()
                .flatMap(pattern -> active.stream().filter(skill -> pattern.matches(skill.fullName())))
                .map(Skill::definition)
                .distinct()
                .limit(mostEntries())
                .toList();
    }

    private int mostEntries() {
        return search.budget / SHORTEST_ENTRY + 1;
    }

    boolean exceedsBudget() {
        return fitting == null;
    }

    String section() {
        String text = whole;
        if (text == null) {
            text = requireNonNull(Section.plain(active(snapshot).iterator(), Integer.MAX_VALUE));
            // For each of many tenants, this could be megabytes.
            whole = snapshot.layers().tenant().isEmpty()
                            && snapshot.catalog().own().isEmpty()
                    ? text
                    : null;
        }
        return text;
    }

    SkillListing listing(String query) {
        if (fitting != null) {
            return new SkillListing(fitting, names, List.of());
        }
        boolean searchable = Search.isAvailable();
        if (!search.announced.getAndSet(true)) {
            RegistryLog.info("The " + total + " active skills do not fit skills.prompt.budget (" + search.budget
                    + " characters), so prompts list "
                    + (searchable ? "the best matches." : "the first by name. " + Search.MISSING));
        }
        Set<Definition> order = new LinkedHashSet<>(pinned);
        if (searchable && !query.isBlank()) {
            search.rank(snapshot, query, mostEntries(), true)
                    .forEach(match -> order.add(match.skill().definition()));
        }
        Stream<Definition> all =
                Stream.concat(order.stream(), active(snapshot).filter(skill -> !order.contains(skill)));
        return Section.within(all.iterator(), pinned.size(), total, search.budget, searchable);
    }
}
