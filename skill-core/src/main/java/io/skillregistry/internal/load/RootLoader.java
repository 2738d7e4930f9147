package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.parse.Note;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NotDirectoryException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads one root, and remembers what it read so that the next load parses only what changed. */
final class RootLoader {

    private static final String MISSING = "The root is missing, or is not a folder. Create it, or correct its path.";

    private final Root root;
    private final @Nullable String tenant;
    private final LoadSettings settings;
    private List<Part> parts = List.of();
    private Set<Problem> problems = Set.of();
    private List<Problem> sourceProblems = List.of();
    private @Nullable SourceListing listing;
    private @Nullable Problem failure;
    private @Nullable Tree unexplained;
    private Optional<Problem> whyEmpty = Optional.empty();
    private PluginSwitches switches = PluginSwitches.NONE;

    /** Whether the last load could read all that it tried to, so that an equal listing would give the same again. */
    private boolean complete;

    private boolean wasComplete;

    RootLoader(Root root, @Nullable String tenant, LoadSettings settings) {
        this.root = root;
        this.tenant = tenant;
        this.settings = settings;
    }

    /** Returns what its source last held; null for a folder. */
    @Nullable
    SourceListing listing() {
        return listing;
    }

    /** Returns its folders of skills, in the order of precedence. */
    List<Part> parts() {
        return parts;
    }

    /** Returns why the last load does not know all that the root holds: it failed, or its source did not give a file. */
    Optional<Problem> failure() {
        if (failure != null || complete || listing == null) {
            return Optional.ofNullable(failure);
        }
        return parts.stream()
                .flatMap(part -> part.skills().stream()
                        .filter(skill -> !skill.settled() && skill.failure() != null)
                        .map(skill -> requireNonNull(skill.failure())
                                .note()
                                .at(skill.folder(part.tree()).location())))
                .findFirst();
    }

    List<Problem> problems() {
        return Stream.of(problems.stream(), sourceProblems.stream(), whyEmpty.stream())
                .flatMap(each -> each)
                .toList();
    }

    /**
     * Reads the root, and returns whether its skills or problems differ from before.
     *
     * @param scanned the real folders that this load has been through. They are skipped, and this root's are added.
     */
    boolean load(Set<Node> scanned, PluginSwitches now) {
        List<Part> oldParts = parts;
        Set<Problem> oldProblems = problems;
        List<Problem> oldSourceProblems = sourceProblems;
        problems = new HashSet<>();
        failure = null;
        try {
            SourceListing oldListing = listing;
            Tree tree = open().orElse(null);

            // For a source, open() has kept the old listing if its change token or its files are the same.
            if (complete && oldListing != null && oldListing.equals(listing) && now.equals(switches)) {
                problems = oldProblems;
                return !sourceProblems.equals(oldSourceProblems);
            }
            switches = now;
            wasComplete = complete;
            complete = true;
            unexplained = null;
            parts = tree == null || !isThere(tree, root.isExpected()) ? List.of() : read(tree, scanned);
        } catch (NotDirectoryException e) {
            problems.add(Note.warning(0, MISSING).at(root.location()));
            parts = List.of();
            complete = false;
        } catch (IOException | RuntimeException | Error e) {
            failed(root.location(), e);
        }
        return !problems.equals(oldProblems) || !sourceProblems.equals(oldSourceProblems) || differ(oldParts, parts);
    }

    private Optional<Tree> open() throws IOException {
        SkillSource shared = root.source();
        if (shared == null) {
            return root.folderTree(tenant);
        }
        listing = root.call(() -> {
                    SkillSource source =
                            tenant == null ? shared : shared.forTenant(tenant).orElse(null);
                    // The registry asks a shared source for its problems itself.
                    sourceProblems = source == null || tenant == null ? List.of() : List.copyOf(source.problems());
                    return source == null
                            ? Optional.<SourceListing>empty()
                            : Optional.of(SourceListing.of(source, listing));
                })
                .orElse(null);
        if (listing == null) {
            return Optional.empty();
        }
        problems.addAll(listing.problems());
        return Optional.of(new Tree(listing.root(), null));
    }

    private List<Part> read(Tree tree, Set<Node> scanned) throws IOException {

        List<Part> loaded = root.scope().isPlugin() && root.namespace().isEmpty()
                ? plugins(tree, scanned)
                : List.of(part(null, tree, parts, scanned, new HashSet<>()));
        boolean explained = problems.stream()
                .anyMatch(problem ->
                        problem.severity() == Problem.Severity.ERROR || switches.isSetIn(problem.location()));
        unexplained = size(loaded) == 0 && root.isConfigured() && !explained ? tree : null;
        return loaded;
    }

    /**
     * Works out why the last load gave no skill, and returns whether the answer is new. It is called after all roots are
     * loaded, because another root may have taken this one's skills.
     */
    boolean explainIfEmpty(Set<Node> scanned) {
        Optional<Problem> before = whyEmpty;
        whyEmpty = unexplained == null
                ? Optional.empty()
                : SkippedSkillHints.inEmptyRoot(unexplained, root.scope(), scanned);
        return !whyEmpty.equals(before);
    }

    /** Returns the skills of each plugin that is on, or its last good ones if it cannot be read. */
    private List<Part> plugins(Tree tree, Set<Node> scanned) {
        PluginFinder.Result found = PluginFinder.find(tree.folder(), root.scope(), settings.projectDir());
        problems.addAll(found.problems());
        complete &= found.failures().isEmpty();

        Map<URI, List<Part>> before = parts.stream()
                .filter(part -> part.plugin() != null)
                .collect(Collectors.groupingBy(part -> part.tree().location()));
        List<Part> loaded = new ArrayList<>();
        Set<String> routes = found.plugins().stream().map(Plugin::route).collect(Collectors.toSet());
        for (PluginFinder.Failure failure : found.failures()) {
            List<Part> lastGood = parts.stream()
                    .filter(part -> part.isBehind(failure.route()))
                    .toList();
            if (lastGood.isEmpty()) {
                // Keeping its origin keeps the catalog, while nothing else changes.
                Origin origin = parts.stream()
                        .filter(part -> part.lostPlugins().equals(failure.names()))
                        .map(Part::origin)
                        .findFirst()
                        .orElseGet(() -> new Origin(root, tenant, root.scope(), "", settings));
                loaded.add(Part.lost(tree, origin, failure.names()));
            }
            for (Part part : lastGood) {
                Plugin plugin = requireNonNull(part.plugin());
                if (!routes.contains(plugin.route()) && isOn(plugin)) {
                    loaded.add(part);
                }
            }
        }
        Set<Node> ofEarlierRoots = new HashSet<>(found.plugins().isEmpty() ? Set.of() : scanned);
        Map<String, Set<Node>> ofPlugins = new HashMap<>();
        for (Plugin plugin : found.plugins().stream().filter(this::isOn).toList()) {
            // Several entries of a marketplace may list one folder, and then each has its skills.
            Set<Node> skipped = plugin.isListed() ? ofEarlierRoots : scanned;
            Set<Node> taken = ofPlugins.computeIfAbsent(plugin.name(), name -> new HashSet<>());
            skipped.addAll(taken);

            for (Tree folder : plugin.folders()) {
                List<Part> known = before.getOrDefault(folder.location(), List.of());
                try {
                    if (isThere(folder, false)) {
                        loaded.add(part(plugin, folder, known, skipped, taken));
                    }
                } catch (IOException e) {
                    failed(folder.location(), e);
                    known.stream().filter(part -> part.isBehind(plugin.route())).forEach(loaded::add);
                }
            }
            ofEarlierRoots.removeAll(taken);
            scanned.addAll(taken);
        }
        if (!found.failures().isEmpty()) {
            // Last good skills keep their rank, and plugins that are not known may outrank all.
            List<URI> order = parts.stream().map(part -> part.tree().location()).toList();
            loaded.sort(Comparator.comparingInt(part -> part.plugin() == null
                    ? -1
                    : before.containsKey(part.tree().location())
                            ? order.indexOf(part.tree().location())
                            : order.size()));
        }
        return loaded;
    }

    private boolean isOn(Plugin plugin) {
        Optional<Problem> off = switches.whyOff(plugin);
        off.ifPresent(problems::add);
        return off.isEmpty();
    }

    private boolean isThere(Tree tree, boolean expected) throws IOException {
        if (tree.exists()) {
            return true;
        }
        boolean dangling = tree.isDangling();
        if (dangling || expected) {
            problems.add(Note.warning(0, dangling ? Tree.DANGLING : MISSING).at(tree.location()));
        }
        return false;
    }

    /** Reads one folder of skills, and takes what has not changed from the part that it was before. */
    private Part part(@Nullable Plugin plugin, Tree tree, List<Part> candidates, Set<Node> scanned, Set<Node> taken)
            throws IOException {
        SkillScope scope = plugin == null ? root.scope() : plugin.scope();
        String name = plugin == null ? root.namespace() : plugin.name();
        Part before = candidates.stream()
                .filter(part ->
                        part.origin().scope == scope && part.origin().plugin.equals(name))
                .findFirst()
                .orElse(null);
        Part part = before != null && plugin == null && wasComplete
                ? before.update(tree).orElse(null)
                : null;
        part = part != null
                ? part
                : Part.read(
                        plugin,
                        tree,
                        before != null ? before.origin() : new Origin(root, tenant, scope, name, settings),
                        before,
                        scanned,
                        taken);
        problems.addAll(part.problems());
        for (LoadResult skill : part.skills()) {
            complete &= skill.settled();
        }
        return part;
    }

    private void failed(URI location, Throwable e) {
        complete = false;
        Problem problem = Tree.unreadable(location, e);
        problems.add(problem);
        // A root that is refused has no skills by rule, and no later read would find any.
        failure = e instanceof FileNames.Refused ? failure : problem;
    }

    private static boolean differ(List<Part> before, List<Part> after) {
        List<Part> was = before.stream().filter(Part::counts).toList();
        List<Part> is = after.stream().filter(Part::counts).toList();
        return was.size() != is.size()
                || IntStream.range(0, is.size()).anyMatch(i -> !is.get(i).givesSameAs(was.get(i)));
    }

    private static int size(List<Part> parts) {
        return parts.stream().mapToInt(part -> part.skills().size()).sum();
    }
}
