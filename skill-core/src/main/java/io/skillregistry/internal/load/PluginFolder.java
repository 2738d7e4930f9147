package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A plugin's folder, with the manifest and the marketplace entry that define it. It may have neither.
 *
 * @param format of the manifest
 */
record PluginFolder(
        Node folder,
        @Nullable PluginFormat format,
        @Nullable JsonFile manifest,
        Marketplace.@Nullable Entry entry) {

    /**
     * Reads the manifest.
     *
     * @throws JsonFile.Damaged if it is damaged: under a guessed name, the plugin's disabled skills would come back on
     */
    static PluginFolder read(Node folder, Marketplace.@Nullable Entry entry) throws IOException, JsonFile.Damaged {
        PluginFormat format = PluginFormat.ofManifest(folder);
        JsonFile manifest = format == null ? null : JsonFile.readObject(format.manifestIn(folder));
        if (manifest != null
                && manifest.json().has("name")
                && JsonFile.string(manifest.json(), "name").isEmpty()) {
            throw manifest.damaged("name", "has a 'name' that is empty or is not text");
        }
        return new PluginFolder(folder, format, manifest, entry);
    }

    /** Returns whether a folder looks like a plugin, without anything that lists it. */
    static boolean isPlugin(Node folder) throws IOException {
        return folder.child("skills").isPresent() || PluginFormat.hasManifest(folder);
    }

    static boolean isSkill(Node folder) throws IOException {
        return folder.entries().stream().map(Node::name).anyMatch(FileNames::isSkillFile);
    }

    String name(String fallback) {
        String declared = manifest == null ? "" : JsonFile.string(manifest.json(), "name");
        if (entry != null && (declared.isEmpty() || !entry.strict())) {
            return entry.name();
        }
        return declared.isEmpty() ? Text.oneLine(fallback) : declared;
    }

    /**
     * Returns the folders that hold its skills.
     *
     * @param nested whether a SKILL.md inside one of its skills is another skill
     */
    List<Tree> skillFolders(boolean nested, Consumer<Problem> problems) throws IOException {
        Set<Node> listed = entry == null ? Set.of() : existing(entry.skills(), entry.file(), problems);
        Set<Node> folders = new LinkedHashSet<>();
        if (listed.isEmpty() || !requireNonNull(entry).sharesFolder()) {
            Set<Node> declared = manifest == null || (entry != null && !entry.strict())
                    ? Set.of()
                    : existing(JsonFile.skills(manifest.json()), manifest, problems);
            Node usual = folder.child("skills");
            if (usual.isPresent() && (declared.isEmpty() || requireNonNull(format).addsSkills)) {
                folders.add(usual);
            }
            folders.addAll(declared);
        }
        folders.addAll(listed);
        if (folders.isEmpty() && isSkill(folder)) {
            return List.of(new Tree(folder, folder, folder, false, null, false));
        }
        return folders.stream()
                .map(each -> new Tree(each, folder, folder, nested, null, false))
                .toList();
    }

    private Set<Node> existing(List<String> paths, JsonFile file, Consumer<Problem> problems) throws IOException {
        Set<Node> found = new LinkedHashSet<>();
        for (String path : paths) {
            Node listed = FileNames.split(
                            path.replace("${CLAUDE_PLUGIN_ROOT}", ".").replaceFirst("(^|/)SKILL\\.md$", ""))
                    .flatMap(folder::resolve)
                    .orElse(null);
            if (listed != null && listed.kind() == Node.Kind.FOLDER) {
                found.add(listed);
            } else {
                problems.accept(file.problem(
                        Problem.Severity.WARNING,
                        path,
                        "'skills' names " + Text.quote(path)
                                + ", which is no folder inside the plugin. Correct it or remove it."));
            }
        }
        return found;
    }
}
