package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A reload after one edit, and bare walks of the same tree. */
@State(Scope.Benchmark)
public class ReloadBenchmark {

    @Param("")
    String tree = "";

    /** A registry in which one skill gets a new description before each call. The file is put back at the end. */
    @State(Scope.Benchmark)
    @SuppressWarnings("NullAway.Init")
    public static class Edited {

        @Param("false")
        boolean prompted;

        private Registry registry;
        private String name;
        private Path file;
        private byte[] original;
        private int edits;

        @Setup
        public void start(ReloadBenchmark benchmark) throws IOException {
            registry = Ours.builder(Path.of(benchmark.tree))
                    .defaultState(prompted ? SkillState.ACTIVE : SkillState.ENABLE)
                    .build();
            name = registry.list().get(registry.count() / 2).name();
            file = Path.of(benchmark.tree, name, "SKILL.md");
            original = Files.readAllBytes(file);
            Ours.check(registry.promptSection().contains(name) == prompted, "The prompt section is wrong");
        }

        @Setup(Level.Invocation)
        public void edit() throws IOException {
            Files.writeString(file, "---\nname: " + name + "\ndescription: Edit " + ++edits + "\n---\nInstructions.\n");
        }

        @TearDown(Level.Invocation)
        public void sawTheEdit() {
            Ours.check(registry.require(name).description().equals("Edit " + edits), "The reload missed the edit");
        }

        @TearDown
        public void restore() throws IOException {
            Files.setLastModifiedTime(Files.write(file, original), Trees.PAST);
        }
    }

    @Benchmark
    public void reload(Edited edited) {
        edited.registry.reload();
    }

    @Benchmark
    public List<Long> walk() throws Exception {
        return Floors.walk(Path.of(tree));
    }

    @Benchmark
    public List<Long> glance() throws Exception {
        return Floors.glance(Path.of(tree));
    }
}
