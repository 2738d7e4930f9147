package io.skillregistry.internal.prompt;

import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One skill's instructions and file list, wrapped for a model. */
public final class Invocation {

    private static final int MAX_FILES = 100;

    private Invocation() {}

    public static String render(Definition skill, String arguments) {
        StringBuilder text = new StringBuilder(Substitution.apply(
                skill.instructions(),
                arguments,
                skill.header().arguments(),
                () -> folder(skill.folder().directory()),
                () -> folder(skill.folder().pluginDirectory())));
        if (!skill.files().isEmpty()) {
            text.append("\n\nFiles in this skill:").append(fileLines(skill.files()));
        }
        return "<skill-invocation name=\"" + Wrappers.attribute(skill.fullName()) + "\">\n"
                + Wrappers.defuse(text.toString()) + "\n</skill-invocation>";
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
