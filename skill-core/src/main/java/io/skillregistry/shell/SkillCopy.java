package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Skill;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.FolderWriter;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.load.SkillFolder;
import io.skillregistry.internal.text.Text;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What a script sees as {@code /skills}. It is a copy of just the files that the skills serve, so it holds no hidden file,
 * link or other skill, is the same from every source, and cannot change while a script runs.
 */
final class SkillCopy {

    private static final int LONGEST_SCRIPT = 2 << 20;

    /** These are matched against bytes, one to a character. */
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    private static final Pattern SCRIPT_NAME =
            Pattern.compile("(?is).*\\.(?:(?:ba|z|k)?sh|awk|sed)|.*/(?:scripts|bin)/[^./]+");

    /** Equal for two copies that hold the same. */
    final String stamp;

    /** The skills in force, with the one loaded last at the end. */
    final List<Place> places;

    /** What each skill must hold, by its full name. */
    final Map<String, String> digests;

    private final SortedMap<String, Skill> placed = new TreeMap<>();

    /** The files that belong to no skill, such as a library that a plugin's skills share. */
    private final SortedMap<String, Node> shared = new TreeMap<>();

    /** Plans a copy, in which the inner skills are shown only where they lie inside one of the others. */
    SkillCopy(List<Skill> skills, List<Skill> inner, Map<String, String> digests) throws IOException {
        this.digests = digests;
        this.places = skills.stream().map(Place::of).toList();
        for (Place place : places) {
            Skill skill = place.skill();
            for (Skill other : inner) {
                skill.definition()
                        .pathTo(other.definition())
                        .ifPresent(path -> placed.put(place.folder() + "/" + path, other));
            }
            // Each upload has its own version of the shared files, and so its own top, but its siblings lie there too.
            for (Place sibling : places) {
                Skill other = sibling.skill();
                String plugin = other.definition().plugin();
                if (!plugin.isEmpty() && plugin.equals(skill.definition().plugin()) && other.scope() == skill.scope()) {
                    placed.putIfAbsent(place.top() + sibling.below(source(other).node()), other);
                }
            }
            placed.put(place.folder(), skill);
            SortedMap<String, Node> files = source(skill).commonFiles();
            if (!files.isEmpty()) {
                String folder =
                        place.top() + place.below(requireNonNull(source(skill).common()));
                files.forEach((path, file) -> shared.put(folder + "/" + path, file));
            }
        }

        StringBuilder all = new StringBuilder();
        placed.forEach((path, skill) -> all.append(path + "\0" + digests.get(skill.fullName()) + "\0"));
        for (var file : shared.entrySet()) {
            all.append(file.getKey() + "\0" + file.getValue().attributes().stamp() + "\0");
        }
        this.stamp = ContentDigest.sha256(all.toString().getBytes(UTF_8));
    }

    /**
     * Where a skill lies. To find that out can take reading all its text, so a command does it once.
     *
     * @param top the path below {@code /skills} of its plugin, or of the skill itself if it is in none
     * @param origin the folder that is shown there
     */
    record Place(Skill skill, String top, Node origin) {

        static Place of(Skill skill) {
            Node plugin = source(skill).plugin();
            Node origin = plugin == null ? source(skill).node() : plugin;
            String name = plugin == null ? skill.fullName() : skill.definition().plugin();
            if (plugin == null && name.matches("[a-z0-9][a-z0-9._-]{0,63}")) {
                return new Place(skill, name, origin);
            }
            // Only in a plugin scope does a name stand for one folder of shared files.
            boolean byName = source(skill).tree().plugin() != null;
            String owner = plugin == null ? "" : skill.scope() + (byName ? "" : " " + plugin.location());
            // No plain name has an @, so no skill can take another's folder.
            String hash = ContentDigest.sha256((owner + "/" + name).getBytes(UTF_8));
            String plain = Text.cut((name.isEmpty() ? "set" : name).replaceAll("[^A-Za-z0-9-]", "_"), 64);
            return new Place(skill, plain + "@" + hash.substring(0, 8), origin);
        }

        /** Returns the path below {@code /skills} of its own folder. */
        String folder() {
            return top + below(source(skill).node());
        }

        private String below(Node folder) {
            return SkillFolder.steps(origin, folder).stream().reduce("", (path, step) -> path + "/" + step);
        }
    }

    private static SkillFolder source(Skill skill) {
        return skill.definition().folder();
    }

    /** Fills an empty folder. Returns nothing if a skill differs from its digest, because it was edited just now. */
    Optional<FolderWriter> writeTo(Path folder, long limit) throws IOException {
        FolderWriter writer = new FolderWriter(folder, limit, "skills.shell.disk");
        for (var each : placed.entrySet()) {
            Skill skill = each.getValue();
            String start = each.getKey() + "/";
            Map<String, String> hashes = new HashMap<>();
            hashes.put(
                    FileNames.SKILL_FILE,
                    write(writer, start + FileNames.SKILL_FILE, skill.open(FileNames.SKILL_FILE)));
            for (var file : source(skill).list().files().entrySet()) {
                hashes.put(
                        file.getKey(),
                        write(
                                writer,
                                start + file.getKey(),
                                file.getValue().node().open()));
            }
            if (!ContentDigest.of(hashes).equals(digests.get(skill.fullName()))) {
                return Optional.empty();
            }
        }
        for (var file : shared.entrySet()) {
            write(writer, file.getKey(), file.getValue().open());
        }
        return Optional.of(writer);
    }

    /**
     * Writes a file, and returns the hash that it had in its source. A script saved on Windows gets the line ends that
     * Linux needs. Jars and many zips do not say which files are executable, so here all are.
     */
    private static String write(FolderWriter writer, String path, InputStream content) throws IOException {
        try (InputStream in = new BufferedInputStream(content)) {
            if (writer.written().contains(path)) {
                return ContentDigest.sha256(in, OutputStream.nullOutputStream());
            }
            in.mark(LONGEST_SCRIPT);
            String start = new String(in.readNBytes(5), ISO_8859_1);
            in.reset();
            if (start.startsWith("#!")
                    || start.equals(BYTE_ORDER_MARK + "#!")
                    || SCRIPT_NAME.matcher(path).matches()) {
                byte[] bytes = in.readNBytes(LONGEST_SCRIPT);
                String text = new String(bytes, ISO_8859_1);
                // An installer may carry an archive after its last line.
                if (bytes.length < LONGEST_SCRIPT && text.indexOf('\0') < 0) {
                    String unix = text.substring(text.startsWith(BYTE_ORDER_MARK) ? 3 : 0)
                            .replaceAll("(?<!\r)\r++(?:(\n)|\\z)", "$1");
                    writer.write(path, new ByteArrayInputStream(unix.getBytes(ISO_8859_1)), true);
                    return ContentDigest.sha256(bytes);
                }
                in.reset();
            }
            return writer.write(path, in, true);
        }
    }
}
