package io.skillregistry.benchmarks;

import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One contender's load of a tree, from nothing. */
@State(Scope.Benchmark)
public class LoadBenchmark {

    @Param("")
    String tree = "";

    @Param("OURS")
    String contender = "";

    @Setup
    public void loadsTheRightSkills() throws Exception {
        Contender chosen = Contender.valueOf(contender);
        chosen.check(chosen.load(Path.of(tree)), Path.of(tree));
    }

    @Benchmark
    public Object load() throws Exception {
        return Contender.valueOf(contender).load(Path.of(tree));
    }
}
