package io.skillregistry.internal.prompt;

import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.catalog.SkillReader;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One skill's instructions and file list, wrapped for a model. */
public final class Invocation {

    private static final int MAX_FILES = 100;

    private final String text;
    private final Supplier<String> digest;

    private Invocation(String text, Supplier<String> digest) {
        this.text = text;
        this.digest = digest;
    }

    /** Reads the skill, and puts the arguments in. */
    public static Invocation of(Definition skill, String arguments) {
        SkillReader.Instructions instructions = skill.reader().instructions();
        StringBuilder text = new StringBuilder(Substitution.apply(
                instructions.body(),
                arguments,
                skill.header().arguments(),
                () -> folder(skill.directory()),
                () -> folder(skill.pluginDirectory())));
        if (!skill.files().isEmpty()) {
            text.append("\n\nFiles in this skill:").append(fileLines(skill.files()));
        }
        return new Invocation(
                "<skill-invocation name=\"" + Wrappers.attribute(skill.fullName()) + "\">\n"
                        + Wrappers.defuse(text.toString()) + "\n</skill-invocation>",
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
        files.stream().limit(MAX_FILES).forEach(file -> lines.append("\n- ").append(Text.oneLine(file)));
        if (files.size() > MAX_FILES) {
            lines.append("\n(and ").append(files.size() - MAX_FILES).append(" more)");
        }
        return lines.toString();
    }

    private static String folder(Optional<Path> directory) {
        return directory.map(Path::toString).orElse(".");
    }
}
