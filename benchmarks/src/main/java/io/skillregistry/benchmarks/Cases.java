package io.skillregistry.benchmarks;

import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * A benchmark whose iterations take its cases in turn. Cases that are compared then share one fork's warm-up, which
 * takes seconds on two cores, and any drift in the machine or the disk falls on all of them alike.
 */
@State(Scope.Benchmark)
public abstract class Cases {

    @Param("1")
    int cases;

    /** The case of this iteration, from 0. */
    int current = -1;

    @Setup(Level.Iteration)
    public void nextCase(IterationParams iteration) {
        current = (current + 1) % cases;
        begin(iteration.getType() == IterationType.WARMUP);
    }

    /** Called before each iteration, untimed. */
    void begin(boolean warmingUp) {}
}
