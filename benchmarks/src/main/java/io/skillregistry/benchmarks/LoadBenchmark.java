package io.skillregistry.benchmarks;

import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One contender's load from nothing. Its cases are a smaller tree and a larger one. */
@SuppressWarnings("NullAway.Init")
public class LoadBenchmark extends Cases {

    @Param("")
    String smaller;

    @Param("")
    String larger;

    @Param("OURS")
    String contender;

    private Contender chosen;
    private Path tree;

    @Setup
    public void loadsTheRightSkills() throws Exception {
        chosen = Contender.valueOf(contender);
        for (Path each : List.of(Path.of(smaller), Path.of(larger))) {
            chosen.check(chosen.load(each), each);
        }
    }

    @Override
    void begin(boolean warmingUp) {
        tree = Path.of(warmingUp || current == 0 ? smaller : larger);
    }

    @Benchmark
    public Object load() throws Exception {
        return chosen.load(tree);
    }
}
