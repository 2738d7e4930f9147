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
        List<String> files = skill.files();
        if (!files.isEmpty()) {
            text.append("\n\nFiles in this skill:");
            files.stream().limit(MAX_FILES).forEach(file -> text.append("\n- ").append(Text.oneLine(file)));
            if (files.size() > MAX_FILES) {
                text.append("\n(and ").append(files.size() - MAX_FILES).append(" more)");
            }
        }
        return "<skill-invocation name=\"" + Wrappers.attribute(skill.fullName()) + "\">\n"
                + Wrappers.defuse(text.toString()) + "\n</skill-invocation>";
    }

    private static String folder(Optional<Path> directory) {
        return directory.map(Path::toString).orElse(".");
    }
}
