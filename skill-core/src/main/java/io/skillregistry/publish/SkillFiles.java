package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.SkillFolder;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files of one version, each with its hex SHA-256 as its id, and what was found wrong with them.
 *
 * <p>A file has two paths. The one in the {@link #tree()} starts above the skill's or its plugin's folder, and is where
 * it is served. Users see the one from the skill's folder, so for them a plugin's file starts with {@code ../}.
 *
 * @param folder the path of the skill's folder in the tree. In a plugin, its first step is the plugin's folder.
 * @param own SKILL.md and the skill's other files, from its folder
 * @param shared the files that its plugin shares and those of the skills inside it, by their paths in the tree
 * @param plugin its plugin's name, or {@code ""}
 */
record SkillFiles(String folder, Manifest own, Manifest shared, String plugin, List<Problem> problems) {

    /** What a purge leaves. */
    static final SkillFiles NONE = new SkillFiles("purged", Manifest.EMPTY, Manifest.EMPTY, "", List.of());

    SkillFiles plus(List<Problem> more) {
        return new SkillFiles(
                folder,
                own,
                shared,
                plugin,
                Stream.concat(problems.stream(), more.stream()).toList());
    }

    Manifest tree() {
        Manifest alone = Manifest.EMPTY.with(Map.of(folder, new Manifest.Folder(own)));
        return alone.with(shared.all(Manifest.File.class));
    }

    /** Returns every file by its path from the skill's folder. */
    SortedMap<String, Manifest.File> all() {
        SortedMap<String, Manifest.File> files = own.all(Manifest.File.class);
        shared.all(Manifest.File.class).forEach((path, file) -> files.put(fromFolder(path), file));
        return files;
    }

    /** Returns one of {@link #all()}. */
    Optional<Manifest.File> get(String path) {
        Manifest.Entry entry = own.get(path) instanceof Manifest.File file ? file : shared.get(inTree(path));
        return entry instanceof Manifest.File file ? Optional.of(file) : Optional.empty();
    }

    /** Turns a path in the tree into one from the skill's folder. */
    String fromFolder(String path) {
        String up = "";
        String above = folder + "/";
        for (; !path.startsWith(above); above = parent(above)) {
            up += "../";
        }
        return up + path.substring(above.length());
    }

    /** Turns a path from the skill's folder into one in the tree. */
    String inTree(String path) {
        String above = folder + "/";
        int start = 0;
        for (; path.startsWith("../", start) && !above.isEmpty(); above = parent(above)) {
            start += "../".length();
        }
        return above + path.substring(start);
    }

    private static String parent(String folderWithSlash) {
        return folderWithSlash.substring(0, folderWithSlash.lastIndexOf('/', folderWithSlash.length() - 2) + 1);
    }

    /** Returns the path of the plugin's folder in the tree, or {@code ""} if the skill is in none. */
    String pluginFolder() {
        return plugin.isEmpty() && !folder.contains("/") ? "" : folder.split("/", -1)[0];
    }

    /** Returns what {@code Skill.digest()} gives, which covers only the skill's own files. */
    String digest() {
        return ContentDigest.of(ids(own.all(Manifest.File.class)));
    }

    /** Returns what decides whether two versions have the same content. It is the digest if that covers all there is. */
    String hash() {
        Map<String, String> ids = ids(all());
        if (!plugin.isEmpty()) {
            // No file has an absolute path.
            ids.put("/plugin", plugin + "/" + folder);
        }
        return ContentDigest.of(ids);
    }

    private static Map<String, String> ids(Map<String, Manifest.File> files) {
        Map<String, String> ids = new HashMap<>();
        files.forEach((path, file) -> ids.put(path, file.id()));
        return ids;
    }

    /** Tells of each file that could not be served once it is released, by its path in the tree. */
    void check(LoadSettings settings, BiConsumer<String, String> refuse) {
        Set<String> paths = tree().all(Manifest.File.class).keySet();
        paths.forEach(
                path -> UploadPaths.check(List.of(path.split("/", -1))).ifPresent(why -> refuse.accept(path, why)));
        UploadPaths.checkCase(paths, refuse);
        // A released skill lies in one more folder, as in v3-pdf/pdf, and that counts towards the limit.
        int levels = settings.folderDepth() - 2;
        String tooDeep = "The file is more than " + levels + " folders deep in its skill or plugin. Move it up, or"
                + " raise the limit skills.limits.folder-depth.";
        paths.stream()
                .filter(path -> path.split("/", -1).length > levels + 2)
                .findFirst()
                .ifPresent(path -> refuse.accept(path, tooDeep));
    }

    /** Gives a real file with its hex SHA-256 as its id. */
    interface Hashes {
        Manifest.File of(SourceNode file) throws IOException;
    }

    /** Collects the files of a skill that has loaded from an upload or a commit. A link becomes what it leads to. */
    static SkillFiles of(Definition skill, Catalog catalog, Hashes hashes) throws IOException {
        SkillFolder folder = skill.folder();
        Manifest shared = Manifest.EMPTY;
        String path = folder.name();
        Node plugin = folder.plugin();
        if (plugin != null && !plugin.equals(folder.node())) {
            // The plugin's real folder may be named for a branch, as in kit-main, and that is no change of content.
            boolean fits = skill.plugin().matches("[A-Za-z0-9][A-Za-z0-9-]{0,63}")
                    && FileNames.isScanned(plugin, skill.plugin(), false);
            String top = fits ? skill.plugin() : "plugin";
            path = top + steps(plugin, folder.node()).replace("/.", "/_");
            String common = top + steps(plugin, requireNonNull(folder.common()));
            shared = shared.with(hashed(common + "/", folder.commonFiles(), hashes));
        }
        boolean hasInnerSkills = ((SourceNode) folder.node())
                .content().all(Manifest.Folder.class).values().stream()
                        .anyMatch(inner -> inner.content().names().stream().anyMatch(FileNames::isSkillFile));
        for (Definition inner : hasInnerSkills ? catalog.all() : List.<Definition>of()) {
            if (!inner.equals(skill) && inner.folder().node().isWithin(folder.node())) {
                String prefix = path + steps(folder.node(), inner.folder().node()) + "/";
                shared = shared.with(hashed(prefix, ownFiles(inner.folder()), hashes));
            }
        }
        Manifest own = Manifest.EMPTY.with(hashed("", ownFiles(folder), hashes));
        return new SkillFiles(path, own, shared, skill.plugin(), List.of());
    }

    /** Returns the way down from one folder to another, with a slash before each step. */
    private static String steps(Node outer, Node inner) {
        return SkillFolder.steps(outer, inner).stream().map(step -> "/" + step).collect(Collectors.joining());
    }

    private static Map<String, Node> ownFiles(SkillFolder folder) throws IOException {
        Map<String, Node> nodes = new HashMap<>(Map.of(FileNames.SKILL_FILE, folder.skillFile()));
        folder.list().files().forEach((path, file) -> nodes.put(path, file.node()));
        return nodes;
    }

    private static Map<String, Manifest.File> hashed(String prefix, Map<String, Node> nodes, Hashes hashes)
            throws IOException {
        Map<String, Manifest.File> files = new HashMap<>();
        for (Map.Entry<String, Node> each : nodes.entrySet()) {
            Manifest.File file = hashes.of(((SourceNode) each.getValue()).real());
            boolean executable = file.executable() || ("/" + each.getKey()).contains("/scripts/");
            files.put(prefix + each.getKey(), new Manifest.File(file.id(), file.size(), executable));
        }
        return files;
    }
}
