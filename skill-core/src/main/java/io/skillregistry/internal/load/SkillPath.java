package io.skillregistry.internal.load;

import io.skillregistry.SkillException;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file that a path in a skill's instructions means: its own, one of a skill that may be read, or one that its plugin
 * shares.
 *
 * @param skill the skill that the file belongs to; for a plugin's file, the skill that asked
 * @param path from that skill's folder; for a plugin's file, from <code>${CLAUDE_PLUGIN_ROOT}</code>, which it starts with
 */
public record SkillPath(Definition skill, String path, Node file, boolean isPluginFile) {

    private static final String PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}";
    private static final List<String> PLUGIN_FOLDER = List.of(PLUGIN_ROOT, "$CLAUDE_PLUGIN_ROOT");
    private static final List<String> SKILL_FOLDER =
            List.of("${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "${baseDir}", "{baseDir}");
    private static final int MAX_LENGTH = 4096;

    /**
     * Finds a file.
     *
     * @param readable the skills whose files are open. It is asked only for a file that is not the skill's own.
     * @throws SkillException if the file is closed or missing, with the same message for both
     */
    public static SkillPath resolve(Definition from, String path, Supplier<Stream<Definition>> readable) {
        try {
            Node file = locate(from, path);
            SkillPath found = file == null ? null : find(from, file, readable);
            if (found == null && from.standsAlone() && path.startsWith("../")) {
                found = inOuter(from, path, readable);
            }
            if (found != null) {
                return found;
            }
            throw refused(from, path, null);
        } catch (IOException e) {
            throw refused(from, path, e);
        }
    }

    private static @Nullable SkillPath find(Definition from, Node file, Supplier<Stream<Definition>> readable)
            throws IOException {
        SkillPath own = within(from, file);
        if (own != null) {
            return own;
        }
        SkillPath theirs = from.standsAlone() ? inNeighbour(from, file, readable) : inOwner(file, readable);
        if (theirs != null || from.folder().commonFile(file) == null) {
            return theirs;
        }
        List<String> steps = SkillFolder.steps(from.folder().pluginOrOwnFolder(), file);
        return new SkillPath(from, PLUGIN_ROOT + "/" + String.join("/", steps), file, true);
    }

    /** A whole skill lies alone in a folder such as {@code v3-pdf}, so the skills beside, in and around it are found by name. */
    private static @Nullable SkillPath inNeighbour(Definition from, Node file, Supplier<Stream<Definition>> readable)
            throws IOException {
        Node own = from.folder().node();
        Node root = from.folder().tree().folder();
        for (Node folder = file.parent();
                folder != null && !folder.equals(own) && !folder.equals(root);
                folder = folder.parent()) {

            String name = folder.name();
            List<Definition> named = readable.get()
                    .filter(skill -> skill.folder().name().equals(name)
                            && skill.scope() == from.scope()
                            && skill.standsAlone()
                            && !skill.equals(from))
                    .toList();
            named = named.size() < 2
                    ? named
                    : named.stream()
                            .filter(skill -> skill.plugin().equals(from.plugin()))
                            .toList();
            if (named.size() == 1) {
                return within(
                        named.get(0),
                        named.get(0)
                                .folder()
                                .node()
                                .resolve(SkillFolder.steps(folder, file))
                                .orElseThrow());
            }
        }
        return null;
    }

    /** Returns a file of the whole skill that this one lay in before the two were uploaded. */
    private static @Nullable SkillPath inOuter(Definition from, String path, Supplier<Stream<Definition>> readable)
            throws IOException {
        for (Definition outer : readable.get().filter(Definition::standsAlone).toList()) {
            Node file = outer.pathTo(from)
                    .map(down -> locate(outer, down + "/" + path))
                    .orElse(null);
            SkillPath found = file == null ? null : within(outer, file);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private static @Nullable SkillPath within(Definition skill, Node file) throws IOException {
        SkillFolder folder = skill.folder();
        if (!file.isWithin(folder.node())) {
            return null;
        }
        String path = String.join("/", SkillFolder.steps(folder.node(), file));
        if (FileNames.isSkillFile(path)) {
            return new SkillPath(skill, FileNames.SKILL_FILE, file, false);
        }
        return folder.ownFile(file) == null ? null : new SkillPath(skill, path, file, false);
    }

    /** Returns where a path leads, by its names alone; null if that is outside the skill's source or file system. */
    public static @Nullable Node locate(Definition from, String typed) {
        if (typed.length() > MAX_LENGTH || typed.indexOf('\0') >= 0) {
            return null;
        }
        String path = typed.replace('\\', '/') + "/";
        boolean absolute = FileNames.split(path.replace("..", ".")).isEmpty();
        Node own = from.folder().node();
        for (String name : absolute ? names(from.directory()) : SKILL_FOLDER) {
            if (path.startsWith(name + "/")) {
                return walk(own, path.substring(name.length()));
            }
        }
        for (String name : absolute ? names(from.pluginDirectory()) : PLUGIN_FOLDER) {
            if (path.startsWith(name + "/")) {
                return walk(from.folder().pluginOrOwnFolder(), path.substring(name.length()));
            }
        }
        if (!absolute) {
            return walk(own, path);
        }
        Path top = own instanceof DiskNode disk ? disk.file().getRoot() : null;
        String start = String.valueOf(top).replace('\\', '/');
        return top != null && path.startsWith(start) ? walk(new DiskNode(top), path.substring(start.length())) : null;
    }

    private static List<String> names(Optional<Path> folder) {
        return folder.map(path -> path.toString().replace('\\', '/')).stream().toList();
    }

    private static @Nullable Node walk(Node start, String path) {
        Node folder = start;
        List<String> steps = new ArrayList<>();
        for (String step : path.split("/", -1)) {
            if (step.equals("..") && !steps.isEmpty()) {
                steps.remove(steps.size() - 1);
            } else if (step.equals("..")) {
                folder = folder == null ? null : folder.parent();
            } else if (!step.isEmpty() && !step.equals(".")) {
                steps.add(step);
            }
        }
        return folder == null ? null : folder.resolve(steps).orElse(null);
    }

    /** Returns whether it is the SKILL.md of {@link #skill()}. */
    public boolean isSkillFile() {
        return path.equals(FileNames.SKILL_FILE);
    }

    /** Opens it; the caller closes the stream. */
    public InputStream open() {
        if (isSkillFile()) {
            return skill.reader().open(path);
        }
        try {
            Node real = isPluginFile
                    ? skill.folder().commonFile(file)
                    : skill.folder().ownFile(file);
            if (real == null) {
                throw FileNames.outOfBounds();
            }
            InvisibleFiles.note(skill.parsed(), file);

            return real.open();
        } catch (IOException e) {
            throw refused(skill, path, e);
        }
    }

    private static SkillException refused(Definition skill, String path, @Nullable IOException cause) {
        return new SkillException(
                "Cannot open " + Text.quote(path) + " from skill " + Text.quote(skill.fullName())
                        + ": it is no file of this skill, of its plugin or of another skill that may be read.",
                cause);
    }

    private static @Nullable SkillPath inOwner(Node file, Supplier<Stream<Definition>> readable) throws IOException {
        // Of skills that lie inside each other, the innermost has the longest path.
        Optional<Definition> owner = readable.get()
                .filter(skill -> file.isWithin(skill.folder().node()))
                .max(Comparator.comparingInt(
                        skill -> skill.folder().location().toString().length()));
        return owner.isPresent() ? within(owner.get(), file) : null;
    }
}
