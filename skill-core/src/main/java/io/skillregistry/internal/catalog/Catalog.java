package io.skillregistry.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.source.SourceListing;
import io.skillregistry.internal.source.SourceNode;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The definitions that won precedence, and the problems found while loading them. It is immutable. What few callers
 * need is worked out on first use without a lock, since two threads that both do it get the same result.
 */
public final class Catalog {

    public static final Catalog EMPTY = new Catalog(List.of(), Set.of());

    /** The full names that differ between two catalogs. */
    public record Difference(List<String> added, List<String> changed, List<String> removed) {

        public boolean isEmpty() {
            return added.isEmpty() && changed.isEmpty() && removed.isEmpty();
        }
    }

    private final Map<String, Definition> byName;
    private final List<Definition> sorted;
    private final Map<String, List<Definition>> losers = new HashMap<>();
    private final List<LoadResult> broken = new ArrayList<>();
    private final Map<String, Definition> byFormerName = new HashMap<>();
    private final BrokenOverrides brokenOverrides = new BrokenOverrides();
    private final Set<Problem> rootProblems;
    private volatile @Nullable Set<SourceListing> listings;
    private volatile @Nullable List<Map<String, List<Definition>>> partialNames;

    /**
     * Applies precedence.
     *
     * @param ranked the parts of each root: higher scopes first, and earlier roots first within one
     */
    Catalog(List<Part> ranked, Set<Problem> rootProblems) {
        this.rootProblems = rootProblems;
        List<Definition> all = new ArrayList<>();
        for (Part part : ranked) {
            brokenOverrides.add(part);
            int start = all.size();
            for (LoadResult file : part.skills()) {
                if (file.definition() != null) {
                    all.add(file.definition());
                }
                if (file.error() != null) {
                    broken.add(file);
                }
            }
            all.subList(start, all.size()).sort(Catalog::byNameThenPath);
        }
        // The sort is stable, so the first of each name is the one from the highest scope and the earliest root.
        all.sort((a, b) -> a.fullName().compareTo(b.fullName()));
        this.byName = new HashMap<>(all.size() * 4 / 3 + 1);
        List<Definition> winners = new ArrayList<>(all.size());
        for (Definition definition : all) {
            if (byName.putIfAbsent(definition.fullName(), definition) == null) {
                winners.add(definition);
                for (String former : definition.formerNames()) {
                    byFormerName.putIfAbsent(former, definition);
                    byFormerName.putIfAbsent(Definition.commandName(former), definition);
                }
            } else {
                losers.computeIfAbsent(definition.fullName(), name -> new ArrayList<>())
                        .add(definition);
            }
        }
        this.sorted = Collections.unmodifiableList(winners);
    }

    private static int byNameThenPath(Definition a, Definition b) {
        int order = a.fullName().compareTo(b.fullName());
        return order != 0 ? order : Twins.compare(a.fullName(), a.folder(), b.folder());
    }

    /** Returns the listings of the sources that its skills read their files from. */
    public Stream<SourceListing> listings() {
        Set<SourceListing> known = listings;
        if (known == null) {
            known = new HashSet<>();
            for (Definition definition : sorted) {
                if (definition.folder().node() instanceof SourceNode node) {
                    known.add(node.listing());
                }
            }
            listings = known;
        }
        return known.stream();
    }

    public @Nullable Definition get(String fullName) {
        return byName.get(fullName);
    }

    /** Returns the skill that once had this full name or command name. */
    public @Nullable Definition renamedFrom(String formerName) {
        return byFormerName.get(formerName);
    }

    /** Returns whether any file or plugin is too broken to show its name. */
    public boolean hasLostNames() {
        return !brokenOverrides.isEmpty();
    }

    /** Returns whether one of its own skills wins only because a file that may have had its name is broken. */
    public boolean isUncovered(Definition own) {
        return brokenOverrides.uncovers(own);
    }

    /** Returns whether one of its broken files may have had the name of a skill in a lower catalog. */
    public boolean mayOverride(Definition lower) {
        return brokenOverrides.mayOverride(lower);
    }

    /** Returns the winners by full name. */
    public List<Definition> all() {
        return sorted;
    }

    /** Returns the definitions of a name that lost, highest first. */
    public List<Definition> overridden(String fullName) {
        return losers.getOrDefault(fullName, List.of());
    }

    /** The number of steps that {@link #byPartialName} has. */
    public static final int PARTIAL_STEPS = 3;

    /** Returns the matches at one step: the command name, its part after the last colon, the folder's name. */
    public List<Definition> byPartialName(int step, String name) {
        return partialNames().get(step).getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
    }

    private List<Map<String, List<Definition>>> partialNames() {
        List<Map<String, List<Definition>>> steps = partialNames;
        if (steps == null) {
            steps = List.of(
                    index(Definition::commandName),
                    index(each ->
                            each.commandName().substring(each.commandName().lastIndexOf(':') + 1)),
                    index(each -> each.folder().name().toLowerCase(Locale.ROOT)));
            partialNames = steps;
        }
        return steps;
    }

    private Map<String, List<Definition>> index(Function<Definition, String> key) {
        Map<String, List<Definition>> index = new HashMap<>();
        for (Definition definition : sorted) {
            index.computeIfAbsent(key.apply(definition), name -> new ArrayList<>(1))
                    .add(definition);
        }
        index.replaceAll((name, matches) -> List.copyOf(matches));
        return index;
    }

    /**
     * Returns the problems.
     *
     * @param shown which winners' problems to include; null for every problem, those of no skill too
     */
    public List<Problem> problems(@Nullable Predicate<Definition> shown) {
        List<Problem> problems = new ArrayList<>(shown == null ? rootProblems : Set.of());
        for (LoadResult file : broken) {
            Definition good = file.definition();
            if (shown == null || (good != null && good.equals(get(good.fullName())) && shown.test(good))) {
                problems.add(requireNonNull(file.error()).at(file.folder().location()));
            }
        }
        Map<String, Definition> commands = new HashMap<>();
        for (Definition winner : sorted) {
            if (shown != null && !shown.test(winner)) {
                continue;
            }
            add(winner, winner.notes(), problems);
            Definition other = commands.putIfAbsent(winner.commandName(), winner);
            if (other != null) {
                add(
                        winner,
                        List.of(Note.warning(
                                winner.header().nameLine(),
                                "Skill " + Text.quote(other.fullName()) + " has the same command name, /"
                                        + winner.commandName() + ". Rename one of them.")),
                        problems);
            }
            Definition above = winner;
            for (Definition loser : shown == null ? overridden(winner.fullName()) : List.<Definition>of()) {
                add(loser, loser.notes(), problems);
                add(loser, List.of(lost(loser, above)), problems);
                above = loser.scope() == above.scope() ? above : loser;
            }
        }
        return problems;
    }

    private static Note lost(Definition loser, Definition winner) {
        String place = Text.place(winner.folder().location(), 0);
        return loser.scope() == winner.scope()
                ? Note.warning(
                        loser.header().nameLine(),
                        place + " has the same name, " + Text.quote(loser.fullName())
                                + ", and is used instead. Rename or remove one of them.")
                : Note.info(
                        loser.header().nameLine(),
                        "Overridden by " + place + " in scope " + winner.scope() + ". Rename one of them to use both.");
    }

    private static void add(Definition definition, List<Note> notes, List<Problem> problems) {
        if (!notes.isEmpty()) {
            URI location = definition.folder().location();
            for (Note note : notes) {
                problems.add(note.at(location));
            }
        }
    }

    public Difference since(Catalog before) {
        Difference difference = new Difference(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Definition definition : sorted) {
            Definition old = before.get(definition.fullName());
            if (old == null || !definition.isUnchangedFrom(old)) {
                (old == null ? difference.added() : difference.changed()).add(definition.fullName());
            }
        }
        for (Definition old : before.sorted) {
            if (get(old.fullName()) == null) {
                difference.removed().add(old.fullName());
            }
        }
        return difference;
    }
}
