package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The registry's reads, alone or beside a writer. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ReadBenchmark {

    /** What another thread does meanwhile. */
    public enum Writer {
        NONE,
        BUSY,
        PROJECT
    }

    private static final int KEYS = 64;

    @Param("")
    String tree;

    /** A smaller tree whose names are looked up, so that every size gets the same keys. */
    @Param("")
    String sample;

    @Param("NONE")
    Writer writer;

    private final String[] names = new String[KEYS];
    private final String[] commands = new String[KEYS];
    private final String[] strangers = new String[KEYS];
    private Registry registry;
    private FutureTask<Integer> writes;
    private volatile boolean done;
    private int next;

    @Setup
    public void start() throws IOException {
        registry = Ours.builder(Path.of(tree), Ours.newProject())
                .defaultState(SkillState.ACTIVE)
                .build();
        List<Path> folders = Floors.list(Path.of(sample));
        for (int i = 0; i < KEYS; i++) {
            names[i] = folders.get(i % folders.size()).getFileName().toString();
            // In another letter case, so that the hit is not simply the full name.
            commands[i] = names[i].toUpperCase(Locale.ROOT);
            strangers[i] = names[i] + "-absent";
            Ours.check(
                    registry.isEnabled(names[i])
                            && registry.findByPartialName(commands[i]).isPresent(),
                    "A hit missed");
            Ours.check(registry.findByPartialName(strangers[i]).isEmpty(), "A miss hit");
        }
        Ours.check(registry.promptSection().contains(names[0]), "The prompt section lacks a skill");
        writes = new FutureTask<>(this::write);
        new Thread(writes, "writer").start();
    }

    private int write() {
        StateScope scope = writer == Writer.BUSY ? StateScope.tenant("writer") : StateScope.PROJECT;
        int count = 0;
        while (writer != Writer.NONE && !done) {
            Ours.flip(registry, names[0], scope, count++ % 2 == 1);
            if (writer == Writer.PROJECT) {
                LockSupport.parkNanos(100_000_000);
            }
        }
        return count;
    }

    @TearDown
    public void stop() throws ExecutionException, InterruptedException {
        done = true;
        Ours.check(writes.get() > 0 || writer == Writer.NONE, "The writer never wrote");
        registry.close();
    }

    @Benchmark
    public Optional<Skill> get() {
        return registry.get(names[next++ & (KEYS - 1)]);
    }

    @Benchmark
    public boolean isEnabled() {
        return registry.isEnabled(names[next++ & (KEYS - 1)]);
    }

    @Benchmark
    public void lists(Blackhole sink) {
        sink.consume(registry.list());
        sink.consume(registry.listEnabled());
        sink.consume(registry.listActive());
    }

    @Benchmark
    public String promptSection() {
        return registry.promptSection();
    }

    @Benchmark
    public Optional<Skill> partialNameHit() {
        return registry.findByPartialName(commands[next++ & (KEYS - 1)]);
    }

    @Benchmark
    public Optional<Skill> partialNameMiss() {
        return registry.findByPartialName(strangers[next++ & (KEYS - 1)]);
    }
}
