package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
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
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a skill that has loaded from an upload or a commit into the content of a version. */
final class SkillFiles {

    /** Gives a real file with its hex SHA-256 as its id. */
    interface Hashes {
        Manifest.File of(SourceNode file) throws IOException;
    }

    private SkillFiles() {}

    /**
     * Returns its own files, those of the skills inside it and those that its plugin shares, with what each link leads to in the
     * link's place.
     */
    static SkillContent of(Definition skill, Catalog catalog, Hashes hashes) throws IOException {
        SkillFolder folder = skill.folder();
        Map<String, Manifest.File> shared = new HashMap<>();
        String path = folder.name();
        Node plugin = folder.plugin();
        if (plugin != null && !plugin.equals(folder.node())) {
            // The plugin's real folder may be named for a branch, as in kit-main, and that is no change of content.
            String top = skill.plugin().matches("[A-Za-z0-9][A-Za-z0-9-]{0,63}")
                            && FileNames.isScanned(plugin, skill.plugin(), false)
                    ? skill.plugin()
                    : "plugin";
            path = Stream.concat(
                            Stream.of(top),
                            SkillFolder.steps(plugin, folder.node()).stream()
                                    .map(step -> step.replaceFirst("^\\.", "_")))
                    .collect(Collectors.joining("/"));
            String common = Stream.concat(
                            Stream.of(top), SkillFolder.steps(plugin, requireNonNull(folder.common())).stream())
                    .collect(Collectors.joining("/"));
            add(common + "/", folder.commonFiles(), hashes, shared);
        }
        for (Definition inner : ((SourceNode) folder.node())
                        .content().all(Manifest.Folder.class).values().stream().anyMatch(SkillFiles::isSkill)
                ? catalog.all()
                : List.<Definition>of()) {
            if (!inner.equals(skill) && inner.folder().node().isWithin(folder.node())) {
                add(
                        path + "/"
                                + String.join(
                                        "/",
                                        SkillFolder.steps(
                                                folder.node(), inner.folder().node())) + "/",
                        own(inner.folder()),
                        hashes,
                        shared);
            }
        }
        Map<String, Manifest.File> own = new HashMap<>();
        add("", own(folder), hashes, own);
        return new SkillContent(
                skill.fullName(),
                path,
                Manifest.EMPTY.with(own),
                List.of(),
                Manifest.EMPTY.with(shared),
                skill.plugin(),
                null,
                "",
                "");
    }

    private static boolean isSkill(Manifest.Folder folder) {
        return folder.content().names().stream().anyMatch(FileNames::isSkillFile);
    }

    private static Map<String, Node> own(SkillFolder folder) throws IOException {
        Map<String, Node> nodes = new HashMap<>(Map.of(FileNames.SKILL_FILE, folder.skillFile()));
        folder.list().files().forEach((path, file) -> nodes.put(path, file.node()));
        return nodes;
    }

    private static void add(String prefix, Map<String, Node> nodes, Hashes hashes, Map<String, Manifest.File> into)
            throws IOException {
        for (Map.Entry<String, Node> each : nodes.entrySet()) {
            Manifest.File file = hashes.of(((SourceNode) each.getValue()).real());
            into.put(
                    prefix + each.getKey(),
                    new Manifest.File(
                            file.id(), file.size(), file.executable() || ("/" + each.getKey()).contains("/scripts/")));
        }
    }

    /** Tells of each file that could not be served once it is released, by its path in the content's tree. */
    static void check(SkillContent content, LoadSettings settings, BiConsumer<String, String> refuse) {
        Set<String> paths = content.tree().all(Manifest.File.class).keySet();
        paths.forEach(
                path -> UploadPaths.check(List.of(path.split("/", -1))).ifPresent(why -> refuse.accept(path, why)));
        UploadPaths.checkCase(paths, refuse);
        // A released skill lies in one more folder, as in v3-pdf/pdf, and that counts towards the limit.
        int levels = settings.folderDepth() - 2;
        paths.stream()
                .filter(path -> path.chars().filter(c -> c == '/').count() > levels + 1)
                .findFirst()
                .ifPresent(
                        path -> refuse.accept(
                                path,
                                "The file is more than " + levels
                                        + " folders deep in its skill or plugin. Move it up, or raise the limit skills.limits.folder-depth."));
    }
}
