package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the plugins in one root: a folder of plugins, one plugin, a marketplace or an install cache. It fetches nothing. */
public final class PluginFinder {

    /**
     * A file or folder that could not be read, so that the plugins behind it are not known.
     *
     * @param route what their routes start with
     * @param names what they may be called
     */
    public record Failure(String route, List<String> names) {}

    /** What a root holds. The plugins are in the order of precedence. */
    public record Result(List<Plugin> plugins, List<Failure> failures, List<Problem> problems) {}

    private interface Step {
        void run() throws IOException, JsonFile.Damaged;
    }

    /** In {@code cache/marketplace/plugin/version}, the versions are this far below the cache. */
    private static final int CACHE_DEPTH = 3;

    private static final Pattern NAME = Pattern.compile("\"name\"\\s*+:?\\s*+\"([^\"\\n]++)");

    private final Node root;
    private final SkillScope scope;
    private final List<Plugin> plugins = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();

    /** The real folders that a record or a marketplace has spoken for, which are not taken again as plain folders. */
    private final Set<Node> listed = new HashSet<>();

    private PluginFinder(Node root, SkillScope scope) {
        this.root = root;
        this.scope = scope;
    }

    public static Result find(Node root, SkillScope scope, Path projectDir) {
        PluginFinder finder = new PluginFinder(root, scope);
        finder.attempt("", root, () -> finder.root(projectDir));
        return new Result(finder.plugins, finder.failures, finder.problems);
    }

    /** Returns whether a manifest, a marketplace or a record says that a folder is a plugin or holds some. */
    public static boolean declaresPlugins(Node folder) throws IOException {
        for (Node parent : List.of(folder, folder.child("plugins"))) {
            for (Node child : parent.kind() == Node.Kind.FOLDER ? parent.entries() : List.<Node>of()) {
                if (!child.name().startsWith(".") && PluginFormat.hasManifest(child)) {
                    return true;
                }
            }
        }
        return PluginFormat.hasManifest(folder)
                || PluginFormat.hasMarketplace(folder)
                || folder.child(Installed.RECORDS).isPresent();
    }

    private void root(Path projectDir) throws IOException, JsonFile.Damaged {
        if (root.child(Installed.RECORDS).isPresent()) {
            attempt("@", root, () -> records(projectDir));
        }
        boolean isMarketplace = marketplace("", root);
        boolean isPlugin = PluginFormat.hasManifest(root);
        if (isPlugin && !listed.contains(root.real())) {
            plain("/.", root);
        }
        if (!isMarketplace && !isPlugin) {
            group("", root, 0, root.name().equals("cache") ? 0 : -1);
            // The folder "skills" is the root's own, unless it holds plugins or the root holds installed ones.
            boolean taken = Stream.concat(
                            plugins.stream().map(Plugin::route),
                            failures.stream().map(Failure::route))
                    .anyMatch(route -> route.startsWith("@") || (route + "/").startsWith("/skills/"));
            if (!taken && PluginFolder.isPlugin(root)) {
                plain("/.", root);
            }
            return;
        }
        for (Node child : subfolders(root)) {
            if (PluginFormat.hasManifest(child) || (!isPlugin && PluginFolder.isPlugin(child))) {
                attempt("/" + child.name(), child, () -> pluginOrMarketplace("/" + child.name(), child));
            }
        }
    }

    /**
     * Looks into a folder that is no plugin.
     *
     * @param belowCache how far it is below a folder named {@code cache}, or -1
     */
    private void group(String route, Node folder, int depth, int belowCache) throws IOException, JsonFile.Damaged {
        List<Node> children = subfolders(folder);
        if (belowCache == CACHE_DEPTH - 1
                || (!children.isEmpty() && children.stream().allMatch(Installed::isVersion))) {
            Optional<Node> current = Installed.current(children);
            Node above = folder.parent();
            if (current.isPresent() && !listed.contains(current.get().real())) {
                installed(
                        route,
                        new Installed(folder.name(), above == null ? "" : above.name(), "", scope),
                        current.get());
            }
            return;
        }
        // Any other folder, such as "disabled", may be where someone has put plugins out of the way.
        boolean holdsPlugins =
                depth == 0 || belowCache >= 0 || (depth == 1 && folder.name().matches("(external_)?plugins"));
        for (Node child : children) {
            String name = child.name();
            attempt(route + "/" + name, child, () -> {
                boolean isCache = depth == 0 && name.equals("cache");
                if (PluginFolder.isPlugin(child) || PluginFormat.hasMarketplace(child)) {
                    if (holdsPlugins) {
                        pluginOrMarketplace(route + "/" + name, child);
                    }
                } else if (PluginFolder.isSkill(child)) {
                    if (holdsPlugins && !PluginFolder.isPlugin(root) && !listed.contains(child.real())) {
                        plain(route + "/" + name, child);
                    } else if (depth == 0 && !listed.contains(child.real())) {
                        warn(
                                child,
                                "This is a skill, not a plugin, and was not loaded. Move it to a root of skills, or add .claude-plugin/plugin.json with a name.");
                    }
                } else if (isCache
                        ? !root.child(Installed.RECORDS).isPresent()
                        : !name.equals("marketplaces") && depth < CACHE_DEPTH) {
                    group(route + "/" + name, child, depth + 1, isCache || belowCache >= 0 ? belowCache + 1 : -1);
                }
            });
        }
    }

    private void pluginOrMarketplace(String route, Node folder) throws IOException, JsonFile.Damaged {
        if (!listed.contains(folder.real())) {
            marketplace(route, folder);
        }
        if (!listed.contains(folder.real()) && PluginFolder.isPlugin(folder)) {
            plain(route, folder);
        }
    }

    private void plain(String route, Node folder) throws IOException, JsonFile.Damaged {
        PluginFolder plugin = PluginFolder.read(folder, null);
        add(route, plugin, folder.name(), scope, List.of(folder.name(), plugin.name(folder.name())), true);
    }

    /** Adds the plugins that a folder's marketplace lists, and returns whether it has one. */
    private boolean marketplace(String route, Node checkout) throws IOException, JsonFile.Damaged {
        Marketplace marketplace = Marketplace.in(checkout).orElse(null);
        if (marketplace == null) {
            return false;
        }
        for (Marketplace.Entry entry : marketplace.entries()) {
            String name = entry.name();
            Node folder = entry.steps() == null
                    ? null
                    : checkout.resolve(entry.steps()).orElse(null);
            if (folder != null && folder.kind() != Node.Kind.FOLDER) {
                problems.add(entry.file()
                        .problem(
                                Problem.Severity.WARNING,
                                name,
                                "The source of the plugin " + Text.quote(name)
                                        + " is no folder. Correct it, or remove the entry."));
            } else if (folder == null || !folder.real().isWithin(checkout.real())) {
                problems.add(
                        entry.file()
                                .problem(
                                        Problem.Severity.INFO,
                                        name,
                                        "The plugin " + Text.quote(name)
                                                + " is outside this checkout, and is never fetched. To use it, add it as a root or a source."));
            } else {
                listed.add(folder.real());
                List<String> keys = List.of(name + "@" + marketplace.name(), name, folder.name(), checkout.name());
                // Claude Code takes no skill inside a skill, but any folder directly in a root is scanned in full.
                attempt(
                        route + "/" + name,
                        folder,
                        () -> add(
                                route + "/" + name,
                                PluginFolder.read(folder, entry),
                                name,
                                scope,
                                keys,
                                root.equals(folder.parent())));
            }
        }
        return true;
    }

    private void records(Path projectDir) throws IOException, JsonFile.Damaged {
        JsonFile file = JsonFile.read(root.child(Installed.RECORDS));
        for (Installed record : Installed.read(file, scope, projectDir)) {
            Node folder = record.folder(root);
            if (folder == null) {
                problems.add(
                        file.problem(
                                Problem.Severity.WARNING,
                                record.path(),
                                "The plugin " + Text.quote(record.id()) + " is recorded at "
                                        + Text.quote(record.path())
                                        + ", which is no folder that this root can reach. Install it again, or remove the record."));
            } else {
                listed.add(folder.real());
                attempt("@/" + record.id(), folder, () -> installed("@/" + record.id(), record, folder));
            }
        }
    }

    private void installed(String route, Installed record, Node folder) throws IOException, JsonFile.Damaged {
        // Only the marketplace says which skills of a copied repository belong to the plugin.
        Node clone = FileNames.split(record.marketplace())
                .flatMap(root.child("marketplaces")::resolve)
                .orElse(folder);
        Marketplace.Entry entry = Marketplace.in(PluginFormat.hasMarketplace(clone) ? clone : folder)
                .flatMap(marketplace -> marketplace.entry(record.name()))
                .orElse(null);
        List<String> keys = List.of(record.id(), root.equals(folder.parent()) ? folder.name() : record.name());
        SkillScope own = root instanceof DiskNode ? record.scope() : scope;
        add(
                route,
                PluginFolder.read(folder, entry),
                record.name().isEmpty() ? folder.name() : record.name(),
                own,
                keys,
                true);
    }

    private void add(
            String route, PluginFolder plugin, String fallback, SkillScope own, List<String> keys, boolean nested)
            throws IOException, JsonFile.Damaged {
        String name = plugin.name(fallback);

        Marketplace.Entry entry = plugin.entry();
        // An installed copy of a repository no longer looks like one.
        boolean isRepository =
                plugin.folder().equals(root) || (entry != null && (entry.steps() == null || entry.sharesFolder()));
        List<Tree> folders = plugin.skillFolders(nested, problems::add).stream()
                .map(tree -> isRepository ? tree.asRepository() : tree)
                .toList();
        plugins.add(new Plugin(route, root, plugin.folder(), name, own, keys, folders, entry != null));
    }

    private List<Node> subfolders(Node folder) throws IOException {
        List<Node> folders = new ArrayList<>();
        for (Tree child : new Tree(folder, null).children()) {
            if (child.exists() && !FileNames.isInstalled(child.name()) && !FileNames.isArchive(child.name())) {
                folders.add(child.folder());
            } else if (child.isDangling()) {
                warn(child.folder(), Tree.DANGLING);
            }
        }
        return folders;
    }

    private void attempt(String route, Node folder, Step step) {
        List<String> names = new ArrayList<>(List.of(
                folder.name(), route.substring(route.lastIndexOf('/') + 1).replaceFirst("@.*", "")));
        try {
            step.run();
            return;
        } catch (JsonFile.Damaged e) {
            problems.add(e.problem(Problem.Severity.ERROR, "the plugins that it defines were not loaded"));
            NAME.matcher(e.text).results().forEach(name -> names.add(name.group(1)));
        } catch (IOException e) {
            problems.add(Tree.unreadable(folder.location(), e));
        }
        names.removeIf(String::isEmpty);
        failures.add(new Failure(route, names));
    }

    private void warn(Node folder, String message) {
        problems.add(Problem.of(Problem.Severity.WARNING, folder.location(), 0, message));
    }
}
