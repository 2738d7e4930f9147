package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.ContentDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One skill as it was uploaded or committed.
 *
 * @param name its full name
 * @param folder the name of its folder; in a plugin, that folder's path, whose first step is the plugin's own folder
 * @param manifest SKILL.md and its other files, each with its hex SHA-256 as its id
 * @param shared the files that its plugin shares and those of the skills inside it, by paths that start where {@code folder} does
 * @param plugin its plugin's name, or {@code ""}
 * @param scope the scope of the source that it came from; null for an upload
 * @param source the id of that source; {@code ""} for an upload
 * @param revision what that source calls its content, such as a commit; {@code ""} for an upload
 */
record SkillContent(
        String name,
        String folder,
        Manifest manifest,
        List<Problem> problems,
        Manifest shared,
        String plugin,
        @Nullable SkillScope scope,
        String source,
        String revision) {

    /** Makes an uploaded skill that needs no file but its own. */
    SkillContent(String name, String folder, Manifest manifest, List<Problem> problems) {
        this(name, folder, manifest, problems, Manifest.EMPTY, "", null, "", "");
    }

    SkillContent withProblems(List<Problem> others) {
        return new SkillContent(name, folder, manifest, others, shared, plugin, scope, source, revision);
    }

    /** Returns every file at its path from the top: what is stored, counted and served. */
    Manifest tree() {
        Map<String, Manifest.File> own = new HashMap<>();
        manifest.all(Manifest.File.class).forEach((path, file) -> own.put(folder + "/" + path, file));
        return shared.names().isEmpty()
                ? Manifest.EMPTY.with(Map.of(folder, new Manifest.Folder(manifest)))
                : shared.with(own);
    }

    /** Returns every file by its path from the skill's folder, so that of a plugin's file starts with {@code ../}. */
    SortedMap<String, Manifest.File> files() {
        SortedMap<String, Manifest.File> files = manifest.all(Manifest.File.class);
        shared.all(Manifest.File.class).forEach((path, file) -> files.put(fromFolder(path), file));
        return files;
    }

    /** Turns a path in {@link #tree()} into one of {@link #files()}. */
    String fromFolder(String path) {
        String up = "";
        String above = folder + "/";
        for (; !path.startsWith(above); above = parent(above)) {
            up += "../";
        }
        return up + path.substring(above.length());
    }

    /** Turns a path of {@link #files()} into one in {@link #tree()}. */
    String fromTop(String path) {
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

    /** Returns it as one that came from a source. */
    SkillContent from(String publisher, String itsRevision, SkillScope itsScope) {
        return new SkillContent(name, folder, manifest, problems, shared, plugin, itsScope, publisher, itsRevision);
    }

    /** Tells a registry how to read {@link #tree()}. */
    SkillSource.WholeSkill asWholeSkill(boolean trusted) {
        return new SkillSource.WholeSkill(
                folder,
                plugin,
                plugin.isEmpty() && !folder.contains("/") ? "" : folder.split("/", -1)[0],
                Optional.ofNullable(scope),
                trusted);
    }

    Optional<Manifest.File> file(String path) {
        Manifest.Entry entry = manifest.get(path) instanceof Manifest.File own ? own : shared.get(fromTop(path));
        return entry instanceof Manifest.File file ? Optional.of(file) : Optional.empty();
    }

    /** Returns what {@code Skill.digest()} gives, which covers only its own files. */
    String digest() {
        return ContentDigest.of(ReleasedSnapshot.flat(manifest));
    }

    /** Returns what decides whether two versions have the same content. It is the digest if that covers all there is. */
    String contentHash() {
        Map<String, String> hashes = new HashMap<>();
        files().forEach((path, file) -> hashes.put(path, file.id()));
        if (!plugin.isEmpty()) {
            // No file has an absolute path.
            hashes.put("/plugin", plugin + "/" + folder);
        }
        return ContentDigest.of(hashes);
    }
}
