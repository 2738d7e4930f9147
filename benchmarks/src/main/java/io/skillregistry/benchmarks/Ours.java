package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds the registry as it ships: every default root and the file store, in a scratch home and project. */
final class Ours {

    /** The harness points this at a folder beside the trees, so that an fsync reaches a real disk. */
    private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));

    private Ours() {}

    /** For a registry that writes nothing. */
    static RegistryBuilder builder(Path tree) {
        return builder(tree, SCRATCH.resolve("project"));
    }

    static RegistryBuilder builder(Path tree, Path project) {
        return Registry.builder()
                .userHome(SCRATCH.resolve("home"))
                .projectDir(project)
                .addRoot(SkillScope.PROJECT, tree);
    }

    static Path newProject() throws IOException {
        return Files.createTempDirectory(SCRATCH, "project");
    }

    static Contender.Loaded load(Path tree) {
        Registry registry = builder(tree).build();
        return new Contender.Loaded(registry, registry.list());
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
