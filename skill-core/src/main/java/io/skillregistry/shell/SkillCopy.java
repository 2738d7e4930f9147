package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Skill;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.FolderWriter;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.load.SkillFolder;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The folder that a script sees as {@code /skills}. It is a copy of just the files that the skills serve, so it holds no
 * hidden file, link or other skill, is the same from every source, and cannot change while a script runs.
 */
final class SkillCopy {

    final Path folder;

    private final long limit;
    private List<Object> copied = List.of();
    private Set<String> files = Set.of();
    private volatile long size;

    SkillCopy(Path folder, long limit) {
        this.folder = folder;
        this.limit = limit;
    }

    /** Returns the path below {@code /skills} of a skill's plugin, or of the skill itself if it is in none. */
    static String topOf(Skill skill) {
        boolean alone = source(skill).tree().plugin() == null;
        String name = alone ? skill.fullName() : skill.namespace();
        if (alone && name.matches("[a-z0-9][a-z0-9._-]{0,63}")) {
            return name;
        }
        // No plain name has an @, so no skill can take another's folder.
        String hash = ContentDigest.sha256(((alone ? "" : skill.scope()) + "/" + name).getBytes(UTF_8));
        return Text.cut(name.replaceAll("[^A-Za-z0-9-]", "_"), 64) + "@" + hash.substring(0, 8);
    }

    /** Returns the path below {@code /skills} of a skill's own folder. */
    static String pathOf(Skill skill) {
        return pathOf(source(skill).node(), skill);
    }

    private static String pathOf(Node folder, Skill skill) {
        return SkillFolder.steps(source(skill).pluginOrOwnFolder(), folder).stream()
                .reduce(topOf(skill), (path, step) -> path + "/" + step);
    }

    private static SkillFolder source(Skill skill) {
        return skill.definition().folder();
    }

    long size() {
        return size;
    }

    /**
     * Makes the copy hold these skills and no others.
     *
     * @param digests what each skill must hold, by its full name
     * @return false if one holds something else, because its folder was edited just now
     */
    boolean update(List<Skill> skills, Map<String, String> digests) throws IOException {
        List<Object> wanted = new ArrayList<>(List.of(digests));
        // These are the files of a plugin that belong to none of its skills, such as a library that they share.
        Map<String, Node> shared = new TreeMap<>();
        for (Skill skill : skills) {
            wanted.add(pathOf(skill));
            source(skill)
                    .commonFiles()
                    .forEach((path, file) -> shared.put(
                            pathOf(requireNonNull(source(skill).tree().common()), skill) + "/" + path, file));
        }
        for (Map.Entry<String, Node> file : shared.entrySet()) {
            wanted.add(List.of(file.getKey(), file.getValue().attributes().stamp()));
        }
        // A cleaner of temporary files takes them one by one, as each grows old.
        if (wanted.equals(copied)
                && Files.isDirectory(folder)
                && files.stream().map(folder::resolve).allMatch(Files::exists)) {
            return true;
        }
        delete();
        // Jars and many zips do not say which files are executable, so here all are.
        FolderWriter writer = new FolderWriter(
                FileTrees.permit(Files.createDirectory(folder), "rwxr-xr-x"), limit, "skills.shell.disk");
        for (Skill skill : skills) {
            Map<String, String> hashes = new HashMap<>();
            hashes.put(
                    FileNames.SKILL_FILE,
                    writer.write(pathOf(skill) + "/" + FileNames.SKILL_FILE, skill.open(FileNames.SKILL_FILE), true));
            for (var file : source(skill).list().files().entrySet()) {
                hashes.put(
                        file.getKey(),
                        writer.write(
                                pathOf(skill) + "/" + file.getKey(),
                                file.getValue().node().open(),
                                true));
            }
            if (!ContentDigest.of(hashes).equals(digests.get(skill.fullName()))) {
                return false;
            }
        }
        for (Map.Entry<String, Node> file : shared.entrySet()) {
            writer.write(file.getKey(), file.getValue().open(), true);
        }
        files = writer.written();
        size = writer.size();
        copied = wanted;
        return true;
    }

    void delete() throws IOException {
        copied = List.of();
        size = 0;
        Scratch.delete(folder);
    }
}
