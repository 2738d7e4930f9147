package io.skillregistry.internal.registry;

import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillMatch;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.search.Ranking;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the skills for a query in any view of one registry: an exact name, then the ranker's choice, then by words. */
final class SkillSearch {

    private final int budget;
    private final int maxQueryLength;
    private final List<NamePattern> pinned;
    private final Search.Setup setup;
    private final @Nullable RankerCalls ranker;
    /** The indexes of the small catalogs in overlays. Each goes with its catalog. */
    private final Map<Catalog, Search> overlays = Collections.synchronizedMap(new WeakHashMap<>());

    private final AtomicBoolean announced = new AtomicBoolean();

    SkillSearch(Settings settings) {

        budget = settings.budget() == 0 ? Integer.MAX_VALUE : settings.budget();
        maxQueryLength = settings.maxQueryLength();
        pinned = settings.pinned().stream().map(NamePattern::new).toList();
        setup = new Search.Setup(settings.languages(), settings.workers(), settings.clock(), new AtomicBoolean());
        if (settings.ranker() != null) {
            requireLucene();
        }
        ranker = settings.ranker() == null ? null : new RankerCalls(settings.ranker(), settings, setup.closed());
    }

    /** Returns the index for a catalog, which is built when it is first needed. */
    Search index(Supplier<Catalog> latest) {
        return new Search(latest, setup);
    }

    private Search indexOf(Catalog small) {
        Reference<Catalog> weak = new WeakReference<>(small);
        return overlays.computeIfAbsent(
                small, key -> index(() -> Objects.requireNonNullElse(weak.get(), Catalog.EMPTY)));
    }

    /** Returns the indexes of a view: the shared skills', the tenant's if it has skills, and its overlay's. */
    private List<Search> indexes(TenantCatalog catalog) {
        return Stream.concat(
                        catalog.searches().stream(),
                        catalog.overlay().catalogs().stream().map(this::indexOf))
                .toList();
    }

    /** Returns the most characters in a prompt section. */
    int budget() {
        return budget;
    }

    /** Returns the patterns of the skills that are always described. */
    List<NamePattern> pinned() {
        return pinned;
    }

    /** Returns true at the first call only, so that a registry says once that its budget ran out. */
    boolean announce() {
        return announced.compareAndSet(false, true);
    }

    /** Starts the background work that chats will need, if the active skills cannot fit the budget. */
    void warm(Snapshot shared) {
        if (Section.cannotFit(PromptSections.active(shared).iterator(), budget) && Search.isAvailable()) {
            shared.catalog().searches().forEach(Search::updateInBackground);
            Optional.ofNullable(shared.catalog().shared().staged())
                    .ifPresent(staged -> indexOf(staged.skills()).updateInBackground());
            if (ranker != null) {
                ranker.prepare(shared.active());
            }
        }
    }

    /** Waits until the view's indexes are up to date. */
    void awaitIndexes(Snapshot snapshot) {
        requireLucene();
        indexes(snapshot.catalog()).forEach(Search::update);
    }

    /** Ranks the active skills of a view with the indexes as they are, and starts to update those that are behind. */
    List<SkillMatch> rank(Snapshot snapshot, String text, int limit, boolean useRanker) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative");
        }
        requireLucene();
        String query = withinLimit(text).strip();
        Snapshot model = snapshot.forModel();
        TenantCatalog catalog = model.catalog();
        List<Catalog> catalogs = new ArrayList<>(
                catalog.own().isEmpty() ? List.of(catalog.shared()) : List.of(catalog.shared(), catalog.own()));
        catalogs.addAll(catalog.overlay().catalogs());
        List<Search> indexes = indexes(catalog);
        Ranking words = new Ranking(catalogs, indexes, query);
        // This comes after the ranking, which would otherwise share the processor with the build that it starts.
        indexes.forEach(Search::updateInBackground);
        RankerCalls calls = useRanker && !query.isEmpty() ? ranker : null;
        List<SkillMatch> ranked = matches(
                model,
                words.top(
                        calls == null ? limit : Integer.MAX_VALUE,
                        found -> catalog.holds(found) && model.skill(found) != null));
        if (calls != null) {
            Stream<SkillMatch> unmatched = model.skills(catalog.all()).stream().map(skill -> new SkillMatch(skill, 0));
            List<SkillMatch> candidates = distinct(Stream.concat(ranked.stream(), unmatched), Integer.MAX_VALUE);
            if (!candidates.isEmpty()) {
                ranked = distinct(Stream.concat(calls.rank(query, candidates).stream(), ranked.stream()), limit);
            }
        }
        double best = ranked.isEmpty() ? 1 : ranked.get(0).score();
        Stream<SkillMatch> exact =
                model.skills(named(catalog, query)).stream().map(skill -> new SkillMatch(skill, best));
        return distinct(Stream.concat(exact, ranked.stream()), limit);
    }

    /** Keeps both ends of a long query, since people put their question before or after what they paste. */
    private String withinLimit(String query) {
        int half = maxQueryLength / 2;
        return query.length() <= maxQueryLength
                ? query
                : Text.oneLine(Text.cut(query, half) + " " + query.substring(query.length() - Math.max(0, half - 1)));
    }

    private static List<Definition> named(TenantCatalog catalog, String name) {
        List<Definition> named =
                new ArrayList<>(Stream.ofNullable(catalog.get(name)).toList());
        // A command name has no space, and the first look-up of one has to list them all.
        if (name.indexOf(' ') < 0) {
            named.addAll(catalog.byPartialName(0, name));
            named.addAll(catalog.byPartialName(1, name));
        }
        return named;
    }

    private static List<SkillMatch> matches(Snapshot model, List<Ranking.Hit> hits) {
        List<SkillMatch> matches = new ArrayList<>(hits.size());
        for (Ranking.Hit hit : hits) {
            Skill skill = model.skill(hit.skill());
            if (skill != null) {
                matches.add(new SkillMatch(skill, hit.score()));
            }
        }
        return matches;
    }

    private static List<SkillMatch> distinct(Stream<SkillMatch> matches, int limit) {
        Set<String> seen = new HashSet<>();
        return matches.filter(match -> seen.add(match.skill().fullName()))
                .limit(limit)
                .toList();
    }

    private static void requireLucene() {
        if (!Search.isAvailable()) {
            throw new SkillException("Search needs Lucene. " + Search.MISSING);
        }
    }

    Optional<RegistryStatus.Poll> rankerStatus() {
        return Optional.ofNullable(ranker).map(RankerCalls::status);
    }

    void close() {
        setup.closed().set(true);
    }
}
