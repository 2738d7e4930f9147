package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The registry's reads, alone or beside a writer. */
@SuppressWarnings("NullAway.Init")
public class ReadBenchmark extends Cases {

    static final int SMALLER = 0;
    static final int LARGER = 1;
    static final int BUSY_WRITER = 2;
    static final int PROJECT_WRITES = 3;

    private static final int KEYS = 64;

    /** Its names are looked up in both trees, so that every case gets the same keys. */
    @Param("")
    String smaller;

    @Param("")
    String larger;

    private final String[] names = new String[KEYS];
    private final String[] commands = new String[KEYS];
    private final String[] strangers = new String[KEYS];
    private final List<Registry> registries = new ArrayList<>();
    private Registry registry;
    private FutureTask<Integer> writes;
    private volatile boolean done;
    private int next;

    @Setup
    public void start() throws IOException {
        for (String tree : List.of(smaller, larger)) {
            registries.add(Ours.builder(Path.of(tree), Ours.newProject())
                    .defaultState(SkillState.ACTIVE)
                    .build());
        }
        List<Skill> skills = registries.get(0).list();
        for (int i = 0; i < KEYS; i++) {
            // A copy, as a caller's would be: the registry's own string would compare equal by identity.
            names[i] = String.valueOf(skills.get(i % skills.size()).fullName().toCharArray());
            // In another letter case, so that the hit is not simply the full name.
            commands[i] = names[i].toUpperCase(Locale.ROOT);
            strangers[i] = names[i] + "-absent";
            for (Registry each : registries) {
                Ours.check(
                        each.isEnabled(names[i])
                                && each.findByPartialName(commands[i]).isPresent(),
                        "A hit missed");
                Ours.check(each.findByPartialName(strangers[i]).isEmpty(), "A miss hit");
            }
        }
    }

    @Override
    void begin(boolean warmingUp) {
        registry = registries.get(Math.min(current, LARGER));
        // The first calls on the snapshot.
        Ours.check(
                registry.listActive().size() == registry.listEnabled().size()
                        && !registry.promptSection().isEmpty(),
                "Not every skill is active");
        done = false;
        writes = new FutureTask<>(this::write);
        new Thread(writes, "writer").start();
    }

    private int write() {
        StateScope scope = current == BUSY_WRITER ? StateScope.tenant("writer") : StateScope.PROJECT;
        int count = 0;
        // It ends on an even count, which leaves the skill active.
        while (current >= BUSY_WRITER && (!done || count % 2 == 1)) {
            Ours.flip(registry, names[0], scope, count++ % 2 == 1);
            if (current == PROJECT_WRITES && !done) {
                LockSupport.parkNanos(100_000_000);
            }
        }
        return count;
    }

    @TearDown(Level.Iteration)
    public void stop() throws ExecutionException, InterruptedException {
        done = true;
        Ours.check(writes.get() > 0 || current < BUSY_WRITER, "The writer never wrote");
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
