package io.skillregistry.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.UpdatingSource;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.scan.Scanner;
import io.skillregistry.internal.scan.Tree;
import io.skillregistry.internal.source.FileNames;
import io.skillregistry.internal.source.Node;
import io.skillregistry.internal.source.SourceListing;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NotDirectoryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads one root, and remembers what it read so that the next load parses only what changed. */
final class RootLoader {

    /** One folder of skills within the root: the root itself, or a folder of one of its plugins. */
    private record Part(String plugin, URI location, String namespace, List<LoadResult> skills) {}

    private static final int ATTEMPTS = 3;
    private static final String MISSING = "The root is missing, or is not a folder. Create it, or correct its path.";

    private final Root root;
    private final @Nullable String tenant;
    private final LoadSettings settings;
    private List<Part> parts = List.of();
    private Set<Problem> problems = Set.of();
    private List<Problem> sourceProblems = List.of();
    private @Nullable SourceListing listing;
    private @Nullable Problem failure;

    /** Whether the last load could read all that it tried to, so that an equal listing would give the same again. */
    private boolean complete;

    RootLoader(Root root, @Nullable String tenant, LoadSettings settings) {
        this.root = root;
        this.tenant = tenant;
        this.settings = settings;
    }

    /** Returns the skills of each of its folders, in the order of precedence. */
    List<List<LoadResult>> skills() {
        return parts.stream().map(Part::skills).toList();
    }

    /** Returns why the last load does not know all that the root holds: it failed, or its source did not give a file. */
    Optional<Problem> failure() {
        if (failure != null || complete || listing == null) {
            return Optional.ofNullable(failure);
        }
        return parts.stream()
                .flatMap(part -> part.skills().stream())
                .filter(skill -> !skill.settled() && skill.error() != null)
                .map(skill -> requireNonNull(skill.error()).at(skill.folder().location()))
                .findFirst();
    }

    List<Problem> problems() {
        return Stream.concat(problems.stream(), sourceProblems.stream()).toList();
    }

    /**
     * Reads the root, and returns whether its skills or problems differ from before.
     *
     * @param scanned the real folders that this load has been through. They are skipped, and this root's are added.
     */
    boolean load(Set<Node> scanned) {
        List<Part> oldParts = parts;
        Set<Problem> oldProblems = problems;
        List<Problem> oldSourceProblems = sourceProblems;
        problems = new HashSet<>();
        failure = null;
        try {
            SourceListing oldListing = listing;
            Tree tree = open().orElse(null);
            if (complete && oldListing != null && oldListing.equals(listing)) {
                problems = oldProblems;
                return !sourceProblems.equals(oldSourceProblems);
            }
            complete = true;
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
        SkillSource source = tenant == null ? shared : shared.forTenant(tenant).orElse(null);
        try {
            listing = source == null ? null : SourceListing.of(source, listing);
        } finally {
            sourceProblems = source instanceof UpdatingSource updating ? List.copyOf(updating.problems()) : List.of();
        }
        if (listing == null) {
            return Optional.empty();
        }
        problems.addAll(listing.problems());
        return Optional.of(new Tree(listing.top(), null));
    }

    private List<Part> read(Tree tree, Set<Node> scanned) throws IOException {
        if (!root.scope().isPlugin() || !root.namespace().isEmpty()) {
            return List.of(part("", tree, root.namespace(), parts, scanned));
        }
        Map<String, List<Part>> before = parts.stream().collect(Collectors.groupingBy(Part::plugin));
        List<Part> loaded = new ArrayList<>();
        for (Tree folder : tree.children()) {
            loaded.addAll(plugin(folder, before.getOrDefault(folder.name(), List.of()), scanned));
        }
        return loaded;
    }

    /** Returns one plugin's skills, or its last good ones if it cannot be read. */
    private List<Part> plugin(Tree folder, List<Part> before, Set<Node> scanned) {
        try {
            Plugin plugin = isThere(folder, false) ? Plugin.read(folder, problems::add) : new Plugin("", List.of());
            List<Part> loaded = new ArrayList<>();
            for (Tree skills : plugin.folders()) {
                if (isThere(skills, false)) {
                    loaded.add(part(folder.name(), skills, plugin.name(), before, scanned));
                }
            }
            return loaded;
        } catch (Unreadable e) {
            problems.add(e.note().at(Plugin.manifest(folder)));
        } catch (IOException e) {
            failed(folder.location(), e);
        }
        return before;
    }

    private boolean isThere(Tree tree, boolean expected) throws IOException {
        if (tree.exists()) {
            return true;
        }
        boolean dangling = tree.isDangling();
        if (dangling || expected) {
            problems.add(Note.warning(0, dangling ? "The link leads nowhere. Mend it or remove it." : MISSING)
                    .at(tree.location()));
        }
        return false;
    }

    /** Scans and reads one folder of skills. It starts again if a mount was swapped meanwhile, so versions never mix. */
    private Part part(String plugin, Tree tree, String namespace, List<Part> before, Set<Node> scanned)
            throws IOException {
        URI location = tree.location();
        Map<Object, LoadResult> known = new HashMap<>();
        for (Part part : before) {
            if (part.location().equals(location) && part.namespace().equals(namespace)) {
                part.skills().forEach(skill -> known.put(skill.folder().key(), skill));
            }
        }
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Object version = tree.mountedVersion();
            Scanner.Result scan = Scanner.scan(tree, settings.scan(), scanned);
            if (tenant != null) {
                settings.tenants().checkCount(scan.skills().size());
            }
            List<LoadResult> skills = tree.stream(scan.skills())
                    .map(found ->
                            LoadResult.of(found, known.get(found.folder().key()), root.scope(), namespace, settings))
                    .toList();
            if (version.equals(tree.mountedVersion())) {
                scanned.addAll(scan.folders());
                problems.addAll(scan.problems());
                complete &= skills.stream().allMatch(LoadResult::settled);
                return new Part(plugin, location, namespace, skills);
            }
        }
        throw new IOException("its link is swapped faster than it can be read");
    }

    private void failed(URI location, Throwable e) {
        complete = false;
        Problem problem = Note.error(
                        0, "The root cannot be read (" + Text.reason(e) + "). Its last good skills stay until it can.")
                .at(location);
        problems.add(problem);
        // A root that is refused has no skills by rule, and no later read would find any.
        failure = e instanceof FileNames.Refused ? failure : problem;
    }

    private static boolean differ(List<Part> before, List<Part> after) {
        return size(before) != size(after) || !outcomes(before).equals(outcomes(after));
    }

    private static int size(List<Part> parts) {
        return parts.stream().mapToInt(part -> part.skills().size()).sum();
    }

    /** Returns what a catalog is made from: each definition, and each error with its file. */
    private static Set<Object> outcomes(List<Part> parts) {
        Set<Object> outcomes = new HashSet<>();
        for (Part part : parts) {
            for (LoadResult skill : part.skills()) {
                if (skill.definition() != null) {
                    outcomes.add(skill.definition());
                }
                if (skill.error() != null) {
                    outcomes.add(skill.error().at(skill.folder().location()));
                }
            }
        }
        return outcomes;
    }
}
