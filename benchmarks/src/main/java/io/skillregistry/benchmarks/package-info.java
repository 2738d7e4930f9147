/**
 * The benchmark harness; nothing here is API. {@code Main} picks sections, {@code Comparisons} and {@code Targets} say
 * what each measures, and {@code Jvms} runs it in another JVM: a {@code *Benchmark} under JMH, or a {@code Probe}.
 */
@NullMarked
package io.skillregistry.benchmarks;

import org.jspecify.annotations.NullMarked;
