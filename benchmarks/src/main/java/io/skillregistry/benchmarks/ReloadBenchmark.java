package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Before each call one skill gets a new description. The file is put back at the end. */
@SuppressWarnings("NullAway.Init")
public class ReloadBenchmark extends Cases {

    static final int WALK = 0;

    static final int RELOAD = 1;
    static final int RELOAD_AFTER_PROMPT = 2;

    @Param("")
    String tree;

    private Registry plain;
    private Registry prompted;
    private String name;
    private Path file;
    private byte[] original;
    private int edits;

    @Setup
    public void start() throws IOException {
        plain = Ours.builder(Path.of(tree)).build();
        prompted = Ours.builder(Path.of(tree)).defaultState(SkillState.ACTIVE).build();
        name = plain.list().get(plain.count() / 2).name();
        file = Path.of(tree, name, "SKILL.md");
        original = Files.readAllBytes(file);
        Ours.check(prompted.promptSection().contains(name), "The prompt section lacks a skill");
    }

    @Setup(Level.Invocation)
    public void edit() throws IOException {
        Files.writeString(file, "---\nname: " + name + "\ndescription: Edit " + ++edits + "\n---\nInstructions.\n");
    }

    @Benchmark
    public Object reload() throws Exception {
        if (current == WALK) {
            return Floors.walk(Path.of(tree));
        }
        Registry registry = current == RELOAD ? plain : prompted;
        registry.reload();
        Ours.check(registry.get(name).orElseThrow().description().equals("Edit " + edits), "The edit was missed");
        return registry;
    }

    @TearDown
    public void restore() throws IOException {
        Files.setLastModifiedTime(Files.write(file, original), Trees.PAST);
    }
}
