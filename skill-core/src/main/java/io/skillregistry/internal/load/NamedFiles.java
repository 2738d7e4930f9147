package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.DecodedText;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The files and folders around a skill that its instructions or scripts name, by a path or an import. A word in a
 * sentence, such as "config", names no folder.
 */
final class NamedFiles {
    private static final int MOST_BYTES = 1 << 20;
    private static final Pattern TEXT = Pattern.compile(
            "(?i).*\\.(md|markdown|txt|py|sh|bash|zsh|[cm]?[jt]s|rb|pl|php|ps1|r|lua)|scripts/(.*/)?[^.]*");

    /** A path. Its lead is the variables and dots that it starts with, which may stand for any folder above. */
    private static final Pattern PATH = Pattern.compile(
            "(?<![\\p{L}\\p{N}_./@~-])(?<lead>(?:(?:\\$?\\{[\\w:-]{1,64}+}|\\$\\w{1,64}+|\\.\\.?)?/){0,16}+)(?<path>(?<first>[\\p{L}\\p{N}_.@-]{1,255}+)[\\p{L}\\p{N}_.@/-]{0,1024}+)");

    private static final Pattern OWN_FOLDER = Pattern.compile("(\\./|\\$?\\{?(CLAUDE_SKILL_DIR|baseDir)}?/)?");

    /** A lead that can only mean a folder above the skill, and one that never does. */
    private static final Pattern ABOVE = Pattern.compile(".*(\\.\\./|PLUGIN_ROOT.*)");

    private static final Pattern ELSEWHERE =
            Pattern.compile("//.*|\\$\\{?(HOME|PWD|TMPDIR|XDG_\\w+|CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_DATA)\\b.*");

    /** A Python module, or a name that a script joins to a path. */
    private static final Pattern MODULE = Pattern.compile(
            "(?m)^[ \\t]*+(?:from|import) \\.*+([\\w.]++)(?: import ([\\w, ]{1,200}+))?|python3? -m ([\\w.]++)");

    private static final Pattern JOINED =
            Pattern.compile("(?:/ ?|(?:join|resolve|joinpath|Path)\\([^\\n]{0,200}?)[\"']([\\w-][\\w.-]*+)[\"']");

    private final SkillFolder skill;

    /** The folders on the way from the shared one down to the skill, without the skill's own. */
    private final List<Node> above = new ArrayList<>();

    private final Set<Node> named = new HashSet<>();
    private final Set<String> names = new HashSet<>();

    /** The shared scripts that it names, which may name more. */
    private final List<Node> scripts = new ArrayList<>();

    private NamedFiles(SkillFolder skill, Node common) throws IOException {
        this.skill = skill;
        for (Node folder = skill.node().parent(); folder != null && folder.isWithin(common); folder = folder.parent()) {
            above.add(folder);
            folder.entries().forEach(entry -> names.add(entry.name()));
        }
    }

    static NamedFiles of(SkillFolder skill, Node common) throws IOException {
        NamedFiles found = new NamedFiles(skill, common);
        found.read(skill.openSkillFile(), skill.node(), false);
        for (Map.Entry<String, FileListing.Listed> file : skill.list().files().entrySet()) {
            if (TEXT.matcher(file.getKey()).matches()) {
                Node node = file.getValue().node();
                found.read(node.open(), requireNonNull(node.parent()), isScript(file.getKey()));
            }
        }
        for (int i = 0; i < found.scripts.size(); i++) {
            Node script = found.scripts.get(i);
            Node real = SkillFolder.inNoSkill(script, common);
            if (real != null) {
                found.read(real.open(), requireNonNull(script.parent()), true);
            }
        }
        return found;
    }

    /** Returns whether a path is one that is named, or lies in one. */
    boolean contains(Node path) {
        return named.stream().anyMatch(path::isWithin);
    }

    private void read(InputStream file, Node folder, boolean isScript) throws IOException {
        String text;
        try (file) {
            text = DecodedText.of(file.readNBytes(MOST_BYTES)).text();
        }
        for (Matcher found = PATH.matcher(text); found.find(); ) {
            String path = found.group("path").replaceFirst("\\.+$", "");
            String lead = found.group("lead");
            if (names.contains(found.group("first").replaceFirst("\\.+$", ""))
                    && !ELSEWHERE.matcher(lead).matches()) {
                // In a sentence, /config is a slash command. In a script it follows a variable.
                boolean followsFolder = !OWN_FOLDER.matcher(lead).matches() && (isScript || !lead.equals("/"));
                add(path, ABOVE.matcher(lead).matches(), followsFolder || path.contains("/"), folder);
            }
        }
        for (Matcher found = MODULE.matcher(text); found.find(); ) {
            String module =
                    Objects.requireNonNullElse(found.group(1), found.group(3)).replace('.', '/');
            add(module, false, true, folder);
            add(module + ".py", false, false, folder);
            // What is imported from a package may be a module, whose own imports count too.
            for (String member : ("__init__ " + Objects.requireNonNullElse(found.group(2), "")).split("[, ]+", 0)) {
                add(module + "/" + member + ".py", false, false, folder);
            }
        }
        for (Matcher found = JOINED.matcher(isScript ? text : ""); found.find(); ) {
            add(found.group(1), false, true, folder);
        }
    }

    /**
     * Notes what a path means in each folder above.
     *
     * @param leaves whether it plainly leaves the skill. Any other path must exist above the skill, and not in it.
     */
    private void add(String path, boolean leaves, boolean mayBeFolder, Node beside) throws IOException {
        List<String> steps = FileNames.split(path).orElse(List.of());
        if (steps.isEmpty()
                || !names.contains(steps.get(0))
                || (!leaves
                        && ((!above.contains(beside) && kind(beside, steps) != null)
                                || kind(skill.node(), steps) != null))) {
            return;
        }
        for (Node folder : above) {
            Node.Kind kind = kind(folder, steps);
            if (leaves || kind == Node.Kind.FILE || (kind != null && mayBeFolder)) {
                // A folder that holds the skill is not named by a path through it.
                Node entry = folder;
                for (int i = 0;
                        i < steps.size() && entry != null && skill.node().isWithin(entry);
                        i++) {
                    entry = entry.resolve(steps.subList(i, i + 1)).orElse(null);
                }
                if (entry != null && !skill.node().isWithin(entry)) {
                    named.add(entry);
                    Node file = kind == Node.Kind.FILE ? folder.resolve(steps).orElseThrow() : null;
                    if (file != null && isScript(path) && !scripts.contains(file)) {
                        scripts.add(file);
                    }
                }
            }
        }
    }

    private static Node.@Nullable Kind kind(Node folder, List<String> steps) {
        try {
            Node node = folder.resolve(steps).orElse(null);
            return node == null ? null : node.kind();
        } catch (IOException noSuchName) {
            return null;
        }
    }

    private static boolean isScript(String path) {
        return TEXT.matcher(path).matches() && !path.matches("(?i).*\\.(md|markdown|txt)");
    }
}
