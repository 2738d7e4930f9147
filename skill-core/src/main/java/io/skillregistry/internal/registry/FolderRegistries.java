package io.skillregistry.internal.registry;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.load.PluginFinder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads an author's folder in whichever layout it has, with no home folder and no state file. */
public final class FolderRegistries {

    private FolderRegistries() {}

    /** Each agent's folder is loaded alone, because repositories keep copies of one skill for several agents. */
    public static List<RegistryBuilder> of(Path top) {
        // The lower scope takes the skills that are in no plugin.
        RegistryBuilder whole = builder(top).addRoot(SkillScope.USER, top);
        List<RegistryBuilder> builders = new ArrayList<>(List.of(whole));
        if (Files.isDirectory(top)) {
            try (Stream<Path> entries = Files.list(top)) {
                if (PluginFinder.declaresPlugins(new DiskNode(top))) {
                    whole.addRoot(SkillScope.PROJECT_PLUGIN, top);
                }
                entries.filter(entry -> String.valueOf(entry.getFileName()).startsWith("."))
                        .map(entry -> entry.resolve("skills"))
                        .filter(Files::isDirectory)
                        .forEach(skills -> builders.add(builder(top).addRoot(SkillScope.PROJECT, skills)));
            } catch (IOException | UncheckedIOException ignored) {
                // The load reports a folder that cannot be read.
            }
        }
        return builders.size() > 1 && givesOnlyAgentsSkills(whole) ? builders.subList(1, builders.size()) : builders;
    }

    private static boolean givesOnlyAgentsSkills(RegistryBuilder whole) {
        try (Registry registry = whole.build()) {
            return registry.count() > 0
                    && registry.list().stream()
                            .allMatch(skill -> skill.scope() == SkillScope.USER
                                    && skill.definition().folder().isInAgentsFolder());
        }
    }

    private static RegistryBuilder builder(Path top) {
        return Registry.builder().inMemory().projectDir(top).userHome(top);
    }
}
