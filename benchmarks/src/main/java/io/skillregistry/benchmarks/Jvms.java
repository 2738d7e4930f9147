package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.springframework.util.FileSystemUtils;

/** Runs each measurement in a JVM of its own, with default flags and only the jars that it needs. */
final class Jvms {

    /** How long JMH warms up, and how many iterations of what length it then measures for each case. */
    enum Pace {

        /** For much code: on two busy cores the compiler takes six seconds over a load. */
        LONG(7000, 3, 500),
        /** For calls that wait on the disk, of which it takes thousands before their code is compiled. */
        DISK(15_000, 7, 300);

        private final int warmUpMillis;
        private final int iterations;
        private final int iterationMillis;

        Pace(int warmUpMillis, int iterations, int iterationMillis) {
            this.warmUpMillis = warmUpMillis;
            this.iterations = iterations;
            this.iterationMillis = iterationMillis;
        }
    }

    private final String harness = System.getProperty("java.class.path");
    private final Options options;
    private final Path target;
    private final Path log;
    private final List<String> flags;

    Jvms(Options options, Path target) throws IOException {
        this.options = options;
        this.target = target;
        Path scratch = target.resolve("scratch");
        FileSystemUtils.deleteRecursively(scratch);
        Files.createDirectories(scratch.resolve("project"));
        Path home = Files.createDirectories(scratch.resolve("home"));
        this.log = target.resolve("last-jvm.log");
        this.flags = List.of(
                "-Duser.home=" + home,
                "-Djava.io.tmpdir=" + scratch,
                "-Dfile.encoding=UTF-8",
                "-Dstdout.encoding=UTF-8",
                "-Dslf4j.internal.verbosity=ERROR");
    }

    /** Returns the harness's classes and one contender's jars. */
    String classpath(Contender contender) throws IOException {
        Path jars = contender.isPeer()
                ? target.resolve("peers").resolve(contender.profile())
                : target.resolveSibling("../skill-core/target/classpath");
        String own = contender.isPeer() ? "" : harnessJars("skill-core-");
        return target.resolve("classes")
                + own
                + File.pathSeparator
                + Files.readString(jars).strip();
    }

    private String harnessJars(String... prefixes) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(harness)
                .filter(jar -> Stream.of(prefixes).anyMatch(new File(jar).getName()::startsWith))
                .map(jar -> File.pathSeparator + jar)
                .collect(Collectors.joining());
    }

    /** Returns the lines that a {@link Probe} prints on a contender's classpath. */
    List<String> probe(Contender contender, Object... args) throws IOException, InterruptedException {
        return probeOn(classpath(contender), args);
    }

    /** Returns the lines that a {@link Probe} prints on the harness's classpath. */
    List<String> probeOurs(Object... args) throws IOException, InterruptedException {
        return probeOn(harness, args);
    }

    List<String> probeOn(String classpath, Object... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        // Or the collection that takes the heap's baseline would shrink the heap, and slow the load that follows.
        command.add("-XX:MaxHeapFreeRatio=100");
        command.addAll(List.of("-cp", classpath, Probe.class.getName()));
        Stream.of(args).map(String::valueOf).forEach(command::add);
        Process process =
                new ProcessBuilder(command).redirectError(log.toFile()).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException("The probe " + List.of(args) + " failed:\n" + Files.readString(log));
        }
        return output.lines().toList();
    }

    /** Returns the time of one call in each of the first {@link Cases} of a benchmark, named as {@code Class.method}. */
    List<Figure> jmh(String benchmark, Pace pace, int cases, Map<String, ?> parameters) throws IOException {
        ChainedOptionsBuilder jmh = new OptionsBuilder()
                .include(Pattern.quote("." + benchmark) + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .jvmArgs(flags.toArray(String[]::new))
                .param("cases", Integer.toString(cases))
                .warmupIterations(cases * options.effort())
                .warmupTime(TimeValue.milliseconds(options.size(pace.warmUpMillis) / cases))
                .measurementIterations(cases * pace.iterations * options.effort())
                .measurementTime(TimeValue.milliseconds(options.size(pace.iterationMillis)))
                .shouldFailOnError(true)
                .output(log.toString());
        parameters.forEach((name, value) -> jmh.param(name, value.toString()));

        try {
            List<Double> times = new Runner(jmh.build())
                    .runSingle().getAggregatedResult().getIterationResults().stream()
                            .map(iteration -> iteration.getPrimaryResult().getScore())
                            .toList();
            List<Figure> figures = new ArrayList<>();
            for (int first = 0; first < cases; first++) {
                figures.add(Figure.of(
                        IntStream.iterate(first, i -> i < times.size(), i -> i + cases)
                                .mapToObj(times::get)
                                .toList(),
                        true));
            }
            return figures;
        } catch (RunnerException e) {
            throw new IllegalStateException(benchmark + " " + parameters + " failed:\n" + Files.readString(log), e);
        }
    }

    /** Returns one line of several probes' answers as a figure. */
    static Figure figure(List<List<String>> answers, int line, boolean isTime) {
        return Figure.of(
                answers.stream().map(lines -> Double.valueOf(lines.get(line))).toList(), isTime);
    }
}
