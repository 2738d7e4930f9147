package io.skillregistry.internal.registry;

import io.skillregistry.SkillException;
import io.skillregistry.SkillMatch;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.search.Indexer;
import io.skillregistry.internal.search.Ranking;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the skills for a query in any view of one registry: an exact name, then the ranker's choice, then by words. */
final class SkillSearch {

    /** The most characters in a prompt section. */
    final int budget;

    /** The patterns of the skills that are always described. */
    final List<NamePattern> pinned;

    /** Set once the registry has logged that its budget ran out. */
    final AtomicBoolean announced = new AtomicBoolean();

    final Indexer sharedIndex;
    final Optional<RankerCalls> ranker;

    private final int maxQueryLength;
    private final Indexer.Setup setup;

    /** The indexes of the small catalogs in overlays. Each goes with its catalog. */
    private final Map<Catalog, Indexer> overlays = Collections.synchronizedMap(new WeakHashMap<>());

    SkillSearch(Settings settings, Supplier<Catalog> shared) {
        budget = settings.budget() == 0 ? Integer.MAX_VALUE : settings.budget();
        maxQueryLength = settings.maxQueryLength();
        pinned = settings.pinned().stream().map(NamePattern::new).toList();
        setup = new Indexer.Setup(settings.languages(), settings.workers(), settings.clock(), new AtomicBoolean());
        sharedIndex = index(shared);
        ranker = Optional.ofNullable(settings.ranker()).map(given -> new RankerCalls(given, settings, setup.closed()));
        if (ranker.isPresent()) {
            requireLucene();
        }
    }

    /** Returns the index for a catalog, which is built when it is first needed. */
    Indexer index(Supplier<Catalog> latest) {
        return new Indexer(latest, setup);
    }

    private Indexer overlayIndex(Catalog small) {
        Reference<Catalog> weak = new WeakReference<>(small);
        return overlays.computeIfAbsent(
                small, key -> index(() -> Objects.requireNonNullElse(weak.get(), Catalog.EMPTY)));
    }

    /** Returns a view's catalogs with their indexes: the shared skills, the tenant's if it has any, and the overlay's. */
    private Map<Catalog, Indexer> indexes(ViewCatalog catalog) {
        requireLucene();
        Map<Catalog, Indexer> indexes = new LinkedHashMap<>(Map.of(catalog.shared(), sharedIndex));
        if (catalog.ownIndex() != null && !catalog.own().isEmpty()) {
            indexes.put(catalog.own(), catalog.ownIndex());
        }
        catalog.overlay().catalogs().forEach(small -> indexes.put(small, overlayIndex(small)));
        return indexes;
    }

    /** Starts the background work that chats will need, if the active skills cannot fit the budget. */
    void warmUp(Snapshot shared) {
        if (Section.cannotFit(PromptSections.active(shared).iterator(), budget) && Search.isAvailable()) {
            sharedIndex.updateInBackground();
            Optional.ofNullable(shared.catalog().shared().staged())
                    .ifPresent(staged -> overlayIndex(staged.skills()).updateInBackground());
            ranker.ifPresent(calls -> calls.prepare(shared.active()));
        }
    }

    void afterReload(Supplier<Snapshot> shared) {
        sharedIndex.retry();
        if (Search.isAvailable()) {
            // Even to see whether an index is needed takes longer with more skills.
            setup.workers().start("skills-warm-up", () -> warmUp(shared.get()));
        }
    }

    /** Waits until the view's indexes are up to date. */
    void awaitIndexes(Snapshot snapshot) {
        indexes(snapshot.catalog()).values().forEach(Indexer::update);
    }

    /** Ranks the active skills of a view with the indexes as they are, and starts to update those that are behind. */
    List<SkillMatch> rank(Snapshot snapshot, String text, int limit, boolean useRanker) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative");
        }
        String query = withinLimit(text).strip();
        Snapshot model = snapshot.forModel();
        ViewCatalog catalog = model.catalog();
        Map<Catalog, Indexer> indexes = indexes(catalog);
        Ranking words = new Ranking(indexes, query);
        // This comes after the ranking, which would otherwise share the processor with the build that it starts.
        indexes.values().forEach(Indexer::updateInBackground);

        boolean rerank = useRanker && !query.isEmpty() && ranker.isPresent();
        List<SkillMatch> ranked = words
                .top(rerank ? Integer.MAX_VALUE : limit, found -> catalog.holds(found) && model.skill(found) != null)
                .stream()
                .flatMap(hit -> matches(model, List.of(hit.skill()), hit.score()))
                .toList();
        if (rerank) {
            List<SkillMatch> candidates =
                    distinct(ranked.stream(), matches(model, catalog.all(), 0), Integer.MAX_VALUE);
            ranked = distinct(ranker.get().rank(query, candidates).stream(), ranked.stream(), limit);
        }
        double best = ranked.isEmpty() ? 1 : ranked.get(0).score();
        return distinct(matches(model, named(catalog, query), best), ranked.stream(), limit);
    }

    /** Keeps both ends of a long query, since people put their question before or after what they paste. */
    private String withinLimit(String query) {
        int half = maxQueryLength / 2;
        return query.length() <= maxQueryLength
                ? query
                : Text.oneLine(Text.cut(query, half) + " " + query.substring(query.length() - Math.max(0, half - 1)));
    }

    private static List<Definition> named(ViewCatalog catalog, String name) {
        List<Definition> named =
                new ArrayList<>(Stream.ofNullable(catalog.get(name)).toList());
        // A command name has no space, and the first look-up of one has to list them all.
        if (name.indexOf(' ') < 0) {
            named.addAll(catalog.byPartialName(0, name));
            named.addAll(catalog.byPartialName(1, name));
        }
        return named;
    }

    private static Stream<SkillMatch> matches(Snapshot model, List<Definition> skills, double score) {
        return model.skills(skills).stream().map(skill -> new SkillMatch(skill, score));
    }

    /** Joins two rankings. A skill that is in both keeps its place in the first. */
    private static List<SkillMatch> distinct(Stream<SkillMatch> first, Stream<SkillMatch> second, int limit) {
        Set<String> seen = new HashSet<>();
        return Stream.concat(first, second)
                .filter(match -> seen.add(match.skill().fullName()))
                .limit(limit)
                .toList();
    }

    private static void requireLucene() {
        if (!Search.isAvailable()) {
            throw new SkillException("Search needs Lucene. " + Search.MISSING);
        }
    }

    void close() {
        setup.closed().set(true);
    }
}
