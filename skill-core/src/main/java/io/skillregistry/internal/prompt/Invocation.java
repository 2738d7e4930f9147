package io.skillregistry.internal.prompt;

import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SkillReader;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One skill's instructions and file list, wrapped for a model. */
public final class Invocation {

    private static final int MAX_FILES = 100;
    private static final int MAX_SESSION_ID = 128;

    private final String text;
    private final Supplier<String> digest;

    private Invocation(String text, Supplier<String> digest) {
        this.text = text;
        this.digest = digest;
    }

    /** Reads the skill, and puts the arguments in, outside any conversation. */
    public static Invocation of(Definition skill, String arguments) {
        return of(skill, arguments, "", false);
    }

    /**
     * Reads the skill, and puts the arguments in.
     *
     * @param sessionId what <code>${CLAUDE_SESSION_ID}</code> becomes; if it is empty, that stays as typed
     * @param withFolder whether to say where the skill's folder is, for a model that has tools which take paths
     */
    public static Invocation of(Definition skill, String arguments, String sessionId, boolean withFolder) {
        String note = !withFolder
                ? ""
                : skill.directory()
                        .map(folder -> "This skill's folder, where its relative paths start: "
                                + Text.oneLine(folder.toString()))
                        .orElse("");
        return of(skill, arguments, sessionId, Map.of(), note);
    }

    /**
     * Does the same for a skill whose scripts run somewhere else.
     *
     * @param folders takes the place of the real {@code SKILL_DIR}, {@code PLUGIN_ROOT} and {@code PROJECT_DIR}
     * @param note a paragraph to follow the instructions, or {@code ""}
     */
    public static Invocation of(
            Definition skill, String arguments, String sessionId, Map<String, String> folders, String note) {
        skill.checkArguments(arguments);
        SkillReader.Instructions instructions = skill.reader().instructions();
        Function<String, @Nullable String> real = name -> switch (name) {
            case "SKILL_DIR" -> folder(skill.directory());
            case "PLUGIN_ROOT" -> folder(skill.pluginDirectory());
            case "PROJECT_DIR" -> skill.projectDirectory().toString();
            case "SESSION_ID" -> sessionId.isEmpty() ? null : safe(sessionId);
            default -> null;
        };
        StringBuilder text = new StringBuilder(Substitution.apply(
                instructions.body(),
                arguments,
                skill.header().arguments(),
                name -> folders.containsKey(name) ? folders.get(name) : real.apply(name)));
        if (!note.isEmpty()) {
            text.append("\n\n").append(note);
        }
        if (!skill.files().isEmpty()) {
            text.append("\n\nFiles in this skill:").append(fileLines(skill.files()));
        }
        return new Invocation(
                "<skill-invocation name=\"" + PromptTags.attribute(skill.fullName()) + "\">\n"
                        + PromptTags.escape(text.toString()) + "\n</skill-invocation>",
                instructions.digest());
    }

    public String text() {
        return text;
    }

    /**
     * Returns the skill's digest with the very SKILL.md that {@link #text()} came from, even if it was edited since.
     *
     * @throws io.skillregistry.SkillException if one of its other files cannot be read
     */
    public String digest() {
        return digest.get();
    }

    /** Returns the first files and a count of the rest, each after a line break. */
    public static String fileLines(List<String> files) {
        StringBuilder lines = new StringBuilder();
        // What lies deep, such as a folder of schemas, must not bury a script.
        files.stream()
                .sorted(Comparator.<String>comparingInt(file -> files.size() > MAX_FILES ? rank(file) : 0)
                        .thenComparingInt(file -> Math.max(2, file.split("/", -1).length)))
                .limit(MAX_FILES)
                .forEach(file -> lines.append("\n- ").append(Text.oneLine(file)));
        if (files.size() > MAX_FILES) {
            lines.append("\n(and ").append(files.size() - MAX_FILES).append(" more)");
        }
        return lines.toString();
    }

    /** A list that has to be cut keeps what a model runs or reads, and loses assets first. */
    private static int rank(String file) {
        boolean besideSkillFile = file.endsWith(".md") && !file.contains("/");
        if (besideSkillFile || file.startsWith("scripts/") || file.startsWith("references/")) {
            return 0;
        }
        return file.startsWith("assets/") ? 2 : 1;
    }

    /** A client may choose its conversation's id, and skills put it in paths and commands. */
    private static String safe(String id) {
        return Text.cut(id, MAX_SESSION_ID).replaceAll("[^\\w-]", "_");
    }

    private static String folder(Optional<Path> directory) {
        return directory.map(Path::toString).orElse(".");
    }
}
