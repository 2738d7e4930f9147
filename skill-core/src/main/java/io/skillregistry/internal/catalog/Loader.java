package io.skillregistry.internal.catalog;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.source.DiskTree;
import io.skillregistry.internal.source.Found;
import io.skillregistry.internal.source.Parallel;
import io.skillregistry.internal.source.Scan;
import io.skillregistry.internal.source.ScanLimits;
import io.skillregistry.internal.source.Tree;
import io.skillregistry.internal.source.Unpacker;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns roots into a catalog, and remembers what it read so that the next load parses only what changed. */
public final class Loader {

    /** One folder of skills within a root: the root itself, or a folder of one of its plugins. */
    private record Part(String plugin, URI location, String namespace, List<Loaded> skills) {}

    private static final int ATTEMPTS = 3;
    private static final String MISSING = "The root is missing, or is not a folder. Create it, or correct its path.";

    private final @Nullable String tenant;
    private final ScanLimits scanLimits;
    private final ParseLimits parseLimits;
    private final Unpacker unpacker;
    private Map<Root, List<Part>> last = Map.of();
    private Catalog catalog = Catalog.EMPTY;

    public Loader(@Nullable String tenant, ScanLimits scanLimits, ParseLimits parseLimits, Unpacker unpacker) {
        this.tenant = tenant;
        this.scanLimits = scanLimits;
        this.parseLimits = parseLimits;
        this.unpacker = unpacker;
    }

    public Loader forTenant(String id) {
        return new Loader(id, scanLimits, parseLimits, unpacker);
    }

    /** Loads the roots. Returns the same catalog as last time if nothing changed. For one thread at a time. */
    public Catalog load(List<Root> roots) {
        Map<Root, List<Part>> now = new HashMap<>();
        List<List<Loaded>> ranked = new ArrayList<>();
        Pass pass = new Pass();
        SkillScope[] scopes = SkillScope.values();
        for (int scope = scopes.length - 1; scope >= 0; scope--) {
            for (int i = 0; i < roots.size(); i++) {
                Root root = roots.get(i);
                if (root.scope() == scopes[scope]) {
                    List<Part> parts = pass.root(root, i + (tenant == null ? "" : ":" + tenant));
                    now.put(root, parts);
                    for (Part part : parts) {
                        ranked.add(part.skills());
                    }
                }
            }
        }
        boolean same = !pass.changed && pass.kept == size(last) && catalog.hasRootProblems(pass.problems);
        last = now;
        if (!same) {
            catalog = new Catalog(ranked, pass.problems);
        }
        return catalog;
    }

    private static int size(Map<Root, List<Part>> loaded) {
        int size = 0;
        for (List<Part> parts : loaded.values()) {
            for (Part part : parts) {
                size += part.skills().size();
            }
        }
        return size;
    }

    /** What one load gathers on its way. */
    private final class Pass {
        final Set<Path> seen = new HashSet<>();
        final Set<Problem> problems = new HashSet<>();
        boolean changed;
        int kept;

        List<Part> root(Root root, String id) {
            List<Part> before = last.getOrDefault(root, List.of());
            int keptBefore = kept;
            try {
                Optional<Tree> tree = root.open(id, tenant, unpacker, problems::add);
                if (tree.isEmpty() || !isThere(tree.get(), root.isExpected())) {
                    return List.of();
                }
                return root.scope().isPlugin() && root.namespace().isEmpty()
                        ? plugins(root, tree.get(), before)
                        : List.of(part(root, "", tree.get(), root.namespace(), before));
            } catch (NotDirectoryException e) {
                problems.add(Note.warning(0, MISSING).at(root.location()));
                return List.of();
            } catch (IOException | RuntimeException e) {
                kept = keptBefore;
                return keep(before, failure(root.location(), e));
            }
        }

        private List<Part> plugins(Root root, Tree parent, List<Part> before) throws IOException {
            List<Part> parts = new ArrayList<>();
            for (Tree folder : parent.children()) {
                List<Part> own = before.stream()
                        .filter(part -> part.plugin().equals(folder.name()))
                        .toList();
                List<Part> loaded = new ArrayList<>();
                int keptBefore = kept;
                try {
                    Plugin plugin =
                            isThere(folder, false) ? Plugin.read(folder, problems::add) : new Plugin("", List.of());
                    for (Tree skills : plugin.folders()) {
                        if (isThere(skills, false)) {
                            loaded.add(part(root, folder.name(), skills, plugin.name(), own));
                        }
                    }
                    parts.addAll(loaded);
                } catch (Unreadable | IOException e) {
                    kept = keptBefore;
                    parts.addAll(keep(
                            own,
                            e instanceof Unreadable bad
                                    ? bad.note().at(Plugin.manifest(folder))
                                    : failure(folder.location(), e)));
                }
            }
            return parts;
        }

        private boolean isThere(Tree tree, boolean expected) throws IOException {
            boolean dangling = tree instanceof DiskTree disk && disk.isDangling();
            if (!dangling && tree.exists()) {
                return true;
            }
            if (dangling || expected) {
                problems.add(Note.warning(0, dangling ? "The link leads nowhere. Mend it or remove it." : MISSING)
                        .at(tree.location()));
            }
            return false;
        }

        private Part part(Root root, String plugin, Tree tree, String namespace, List<Part> before) throws IOException {
            URI location = tree.location();
            Map<Object, Loaded> known = known(before, location, namespace);

            Function<Found, Loaded> load =
                    each -> Loaded.of(each, known.get(each.folder().key()), root.scope(), namespace, parseLimits);
            List<Loaded> files = read(tree, load);
            for (Loaded loaded : files) {
                Loaded old = known.get(loaded.folder().key());
                if (old != null
                        && old.definition() == loaded.definition()
                        && Objects.equals(old.error(), loaded.error())) {
                    kept++;
                } else {
                    changed = true;
                }
            }
            return new Part(plugin, location, namespace, files);
        }

        /** Starts again if the tree was swapped meanwhile, so that two versions never mix. */
        private List<Loaded> read(Tree tree, Function<Found, Loaded> load) throws IOException {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                Object version = tree.version();
                Scan scan = tree.scan(scanLimits, seen);
                List<Loaded> files = tree.isParallel()
                        ? Parallel.map(scan.found(), load)
                        : scan.found().stream().map(load).toList();
                if (version.equals(tree.version())) {
                    seen.addAll(scan.folders());
                    problems.addAll(scan.problems());
                    return files;
                }
            }
            throw new IOException("its link is swapped faster than it can be read");
        }

        private static Map<Object, Loaded> known(List<Part> before, URI location, String namespace) {
            Map<Object, Loaded> known = new HashMap<>();
            for (Part part : before) {
                if (part.location().equals(location) && part.namespace().equals(namespace)) {
                    for (Loaded loaded : part.skills()) {
                        known.put(loaded.folder().key(), loaded);
                    }
                }
            }
            return known;
        }

        private List<Part> keep(List<Part> parts, Problem why) {
            problems.add(why);
            parts.forEach(part -> kept += part.skills().size());
            return parts;
        }

        private static Problem failure(URI location, Exception e) {
            return Note.error(
                            0,
                            "The root cannot be read (" + Text.reason(e) + "). Its last good skills stay until it can.")
                    .at(location);
        }
    }
}
