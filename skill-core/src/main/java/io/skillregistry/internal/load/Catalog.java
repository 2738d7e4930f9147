package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.CatalogChange;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The skills that won precedence, and the problems found while loading them. It is immutable. It is made from the last
 * one by taking up only the skills that differ. All else is worked out on first use without a lock, since two threads
 * that both do it get the same result.
 */
public final class Catalog {

    public static final Catalog EMPTY = new Catalog(List.of(), PluginSwitches.NONE, Set.of(), null, null);

    /** The number of steps that {@link #byPartialName} has. */
    public static final int PARTIAL_STEPS = 4;

    private final List<Part> parts;
    private final PluginSwitches switches;
    private final Map<Origin, Integer> ranks = new HashMap<>();
    private final Set<Problem> rootProblems;

    /** Every skill by full name. Of those with one name, the first wins. */
    private final List<LoadResult> loaded;

    /** The files that failed to load, or that may have lost their names. */
    private final List<LoadResult> damaged;

    /** Such a file may have overridden a skill to keep it from the model, so that skill stays hidden until it is mended. */
    private final Map<String, List<LoadResult>> lostNames = new HashMap<>();

    private final Map<String, Integer> lostPlugins = new HashMap<>();
    private final FormerNames formerNames;
    private final @Nullable Staged staged;
    private final @Nullable Definition[] definitions;
    private volatile @Nullable List<Definition> winners;
    private volatile @Nullable List<Map<String, List<Definition>>> partialNames;

    /**
     * Applies precedence.
     *
     * @param parts higher scopes first, and earlier roots first within one
     */
    Catalog(
            List<Part> parts,
            PluginSwitches switches,
            Set<Problem> rootProblems,
            @Nullable Catalog before,
            @Nullable Staged staged) {
        this.staged = staged;
        this.parts = parts;
        this.switches = switches;
        this.rootProblems = rootProblems;
        Catalog base = before != null && origins(before.parts).equals(origins(parts)) ? before : null;
        List<LoadResult> removed = new ArrayList<>();
        List<LoadResult> added = new ArrayList<>();
        for (int rank = 0; rank < parts.size(); rank++) {
            Part part = parts.get(rank);
            ranks.putIfAbsent(part.origin(), rank);
            for (String plugin : part.lostPlugins()) {
                lostPlugins.putIfAbsent(plugin, rank);
            }
            SortedLists.compare(
                    base == null ? List.of() : base.parts.get(rank).skills(),
                    part.skills(),
                    LoadResult.BY_PATH,
                    removed::add,
                    added::add);
        }
        Predicate<LoadResult> isDamaged =
                file -> file.failure() != null || !file.lostNames().isEmpty();
        this.damaged = SortedLists.edit(
                base == null ? List.of() : base.damaged,
                only(removed, isDamaged),
                only(added, isDamaged),
                LoadResult.BY_PATH);
        Predicate<LoadResult> hasSkill = file -> file.skill() != null;
        this.loaded = SortedLists.edit(
                base == null ? List.of() : base.loaded,
                only(removed, hasSkill),
                only(added, hasSkill),
                this::byNameThenRank);
        damaged.forEach(file -> file.lostNames()
                .forEach(name -> lostNames
                        .computeIfAbsent(name, key -> new ArrayList<>())
                        .add(file)));
        this.definitions = new Definition[loaded.size()];
        this.formerNames = new FormerNames(parts, this::get);
    }

    private static List<Origin> origins(List<Part> parts) {
        return parts.stream().map(Part::origin).toList();
    }

    private static List<LoadResult> only(List<LoadResult> files, Predicate<LoadResult> test) {
        return files.stream().filter(test).toList();
    }

    private int rank(Origin origin) {
        return requireNonNull(ranks.get(origin));
    }

    private SkillFolder folder(LoadResult file) {
        return file.folder(parts.get(rank(file.origin())).tree());
    }

    private int byNameThenRank(LoadResult a, LoadResult b) {
        int order = a.fullName().compareTo(b.fullName());
        order = order != 0
                ? order
                : ParsedSkill.BY_PRECEDENCE.compare(requireNonNull(a.skill()), requireNonNull(b.skill()));
        order = order != 0 ? order : Integer.compare(rank(a.origin()), rank(b.origin()));
        return order != 0 ? order : DuplicateNameOrder.compare(a.fullName(), folder(a), folder(b));
    }

    private boolean isNamed(int index, String fullName) {
        return index < loaded.size() && loaded.get(index).fullName().equals(fullName);
    }

    private Definition definition(int index) {
        Definition known = definitions[index];
        if (known == null) {
            LoadResult file = loaded.get(index);
            known = new Definition(file.served(parts.get(rank(file.origin())).tree()), requireNonNull(file.skill()));
            definitions[index] = known;
        }
        return known;
    }

    public @Nullable Definition get(String fullName) {
        int index = SortedLists.indexOf(loaded, LoadResult::fullName, fullName);
        return index < 0 ? null : definition(index);
    }

    public boolean isEmpty() {
        return loaded.isEmpty();
    }

    /** Returns the winners by full name. */
    public List<Definition> all() {
        List<Definition> known = winners;
        if (known == null) {
            known = IntStream.range(0, loaded.size())
                    .filter(i -> i == 0 || !isNamed(i - 1, loaded.get(i).fullName()))
                    .mapToObj(this::definition)
                    .toList();
            winners = known;
        }
        return known;
    }

    /** Returns the definitions of a name that lost, highest first. */
    public List<Definition> overridden(String fullName) {
        List<Definition> losers = new ArrayList<>(0);
        for (int i = SortedLists.indexOf(loaded, LoadResult::fullName, fullName) + 1;
                i > 0 && isNamed(i, fullName);
                i++) {
            losers.add(definition(i));
        }
        return losers;
    }

    /** Returns the full name of a skill with this command name, apart from those that a source handed over whole. */
    public Optional<String> deployedAs(String commandName) {
        return parts.stream()
                .filter(part -> !(part.tree().folder() instanceof SourceNode node
                        && node.listing().source().holdsWholeSkills()))
                .flatMap(part -> Stream.ofNullable(part.byCommand(commandName)))
                .findFirst();
    }

    /** Returns the versions that serve some requests in place of its own; null if there are none. */
    public @Nullable Staged staged() {
        return staged;
    }

    private Catalog stagedSkills() {
        return staged == null ? EMPTY : staged.skills();
    }

    public PluginSwitches switches() {
        return switches;
    }

    public FormerNames formerNames() {
        return formerNames;
    }

    /** Returns the listings of the sources that its skills read their files from. */
    public Stream<SourceListing> listings() {
        Stream<Tree> lastGood = damaged.stream()
                .map(file -> file.served(parts.get(rank(file.origin())).tree()).tree());
        Stream<SourceListing> own = Stream.concat(parts.stream().map(Part::tree), lastGood)
                .flatMap(tree -> tree.folder() instanceof SourceNode node ? Stream.of(node.listing()) : Stream.empty());
        return staged == null ? own : Stream.concat(own, staged.skills().listings());
    }

    /** Returns whether any file or plugin is too broken to show its name. */
    public boolean hasLostNames() {
        return !lostNames.isEmpty() || !lostPlugins.isEmpty();
    }

    /** Returns whether one of its broken files may have had the name of a skill in a lower catalog. */
    public boolean mayOverride(Definition lower) {
        return lostNames.containsKey(lower.fullName()) || lostPlugins.containsKey(lower.namespace());
    }

    /** True if a SKILL.md of higher precedence failed to load and may have had this name. The skill is then hidden from the model. */
    public boolean isBehindBrokenOverride(Definition skill) {
        Integer own = hasLostNames() ? rankOnceReleased(skill.parsed().origin) : null;
        return own != null
                && (lostPlugins.getOrDefault(skill.namespace(), parts.size()) <= own
                        || lostNames.getOrDefault(skill.fullName(), List.of()).stream()
                                .anyMatch(file -> rank(file.origin()) < own
                                        || (rank(file.origin()) == own
                                                && DuplicateNameOrder.compare(
                                                                skill.fullName(), folder(file), skill.folder())
                                                        < 0)));
    }

    /** A staged version stands where its source's released ones do. Null for an origin that is no part of this catalog. */
    private @Nullable Integer rankOnceReleased(Origin origin) {
        Stream<Origin> ofRoot =
                parts.stream().map(Part::origin).filter(each -> each.root.equals(origin.root.released()));
        return ranks.get(ranks.containsKey(origin) ? origin : ofRoot.findFirst().orElse(origin));
    }

    /** Returns the matches at one step: the command name, its part after the last colon, the folder's name, and {@code plugin:name}. */
    public List<Definition> byPartialName(int step, String name) {
        if (step == PARTIAL_STEPS - 1) {
            int colon = name.indexOf(':');
            return colon < 1
                    ? List.of()
                    : IntStream.range(0, step)
                            .mapToObj(each -> byPartialName(each, name.substring(colon + 1)).stream()
                                    .filter(skill -> skill.plugin().equalsIgnoreCase(name.substring(0, colon)))
                                    .toList())
                            .filter(found -> !found.isEmpty())
                            .findFirst()
                            .orElse(List.of());
        }
        List<Map<String, List<Definition>>> steps = partialNames;
        if (steps == null) {
            steps = List.of(
                    index(Definition::commandName),
                    index(each ->
                            each.commandName().substring(each.commandName().lastIndexOf(':') + 1)),
                    index(each -> each.folder().name().toLowerCase(Locale.ROOT)));
            partialNames = steps;
        }
        return steps.get(step).getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
    }

    private Map<String, List<Definition>> index(Function<Definition, String> key) {
        return all().stream().collect(Collectors.groupingBy(key, Collectors.toUnmodifiableList()));
    }

    /**
     * Returns the problems.
     *
     * @param shown which winners' problems to include; null for every problem, those of no skill too
     */
    public List<Problem> problems(@Nullable Predicate<Definition> shown) {
        List<Problem> problems = new ArrayList<>(shown == null ? rootProblems : Set.of());
        for (LoadResult file : damaged) {
            Definition good = file.skill() == null ? null : get(file.fullName());
            if (file.failure() != null
                    && (shown == null || (good != null && good.parsed().equals(file.skill()) && shown.test(good)))) {
                problems.add(file.failure().note().at(folder(file).location()));
            }
        }
        if (staged != null && shown == null) {
            staged.skills().problems(null).stream()
                    .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                    .forEach(problems::add);
        }
        Map<String, Definition> commands = new HashMap<>();
        for (Definition winner : all()) {
            if (shown != null && !shown.test(winner)) {
                continue;
            }
            add(winner, winner.notes(), problems);
            switches.whyOff(winner).ifPresent(problems::add);
            winner.whyNoGrants()
                    .ifPresent(
                            why -> add(winner, List.of(Note.info(winner.header().nameLine(), why)), problems));
            Definition other = commands.putIfAbsent(winner.commandName(), winner);
            if (other != null) {
                Note clash = Note.warning(
                        winner.header().nameLine(),
                        "Skill " + Text.quote(other.fullName()) + " has the same command name, /" + winner.commandName()
                                + ". Rename one of them.");
                add(winner, List.of(clash), problems);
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
        int line = loser.header().nameLine();
        return loser.scope() == winner.scope()
                ? Note.warning(
                        line,
                        place + " has the same name, " + Text.quote(loser.fullName())
                                + ", and is used instead. Rename or remove one of them.")
                : Note.info(
                        line,
                        "Overridden by " + place + " in scope " + winner.scope() + ". Rename one of them to use both.");
    }

    private static void add(Definition definition, List<Note> notes, List<Problem> problems) {
        if (!notes.isEmpty()) {
            URI location = definition.folder().location();
            notes.forEach(note -> problems.add(note.at(location)));
        }
    }

    /** Returns how it differs from an earlier catalog, if it does. */
    public Optional<CatalogChange> since(Catalog before, Optional<String> tenant) {
        Set<String> names = new TreeSet<>();
        Consumer<LoadResult> note = file -> names.add(file.fullName());
        SortedLists.compare(before.loaded, loaded, Comparator.comparing(LoadResult::fullName), note, note);
        names.removeIf(name -> Objects.equals(get(name), before.get(name)));
        boolean restaged = !stagedSkills().equals(before.stagedSkills());
        if (restaged) {
            Stream.of(before, this)
                    .flatMap(each -> each.stagedSkills().all().stream())
                    .map(Definition::fullName)
                    .filter(name -> get(name) != null)
                    .forEach(names::add);
        }
        List<String> added =
                names.stream().filter(name -> before.get(name) == null).toList();
        List<String> removed = names.stream().filter(name -> get(name) == null).toList();
        List<String> changed = names.stream()
                .filter(name -> before.get(name) != null && get(name) != null)
                .toList();
        return names.isEmpty() && !restaged
                ? Optional.empty()
                : Optional.of(new CatalogChange(added, changed, removed, tenant));
    }
}
