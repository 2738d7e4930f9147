package io.skillregistry.benchmarks;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The section that loads one tree with this version and with another, in turns. */
record Baseline(Options options, Trees trees, Jvms jvms, Report report) {

    private static final int FRESH_JVMS = 9;
    private static final int WARM_FORKS = 3;

    void run() throws Exception {
        Path jar = options.baseline();
        int size = options.size(10_000);
        String title = "Loading " + Report.count(size) + " skills beside the baseline";
        if (jar == null) {
            report.section(title, "Not run: it needs `--baseline`.");
            return;
        }
        report.section(title, "The two versions take turns, in nine fresh JVMs and three JMH forks each.");
        String ours = jvms.classpath(Contender.OURS);
        List<String> classpaths = List.of(ours, jar + File.pathSeparator + ours);
        List<List<List<String>>> fresh = List.of(new ArrayList<>(), new ArrayList<>());
        List<List<Double>> warm = List.of(new ArrayList<>(), new ArrayList<>());
        for (int turn = 0; turn < 2 * FRESH_JVMS * options.effort(); turn++) {
            fresh.get(turn % 2).add(jvms.probeOn(classpaths.get(turn % 2), "load", trees.of(size), Contender.OURS));
        }
        for (int turn = 0; turn < 2 * WARM_FORKS; turn++) {
            List<Figure> times =
                    jvms.warmLoadOn(classpaths.get(turn % 2), Contender.OURS, trees.of(size / 10), trees.of(size));
            warm.get(turn % 2).add(times.get(1).median());
        }
        report.targets();
        report.atMostTimes(
                "First load", Jvms.figure(fresh.get(0), 0, true), "baseline", Jvms.figure(fresh.get(1), 0, true), 1.1);
        report.atMostTimes("Warm load", Figure.of(warm.get(0), true), "baseline", Figure.of(warm.get(1), true), 1.1);
        report.beside(
                "Heap kept", Jvms.figure(fresh.get(0), 1, false), "baseline", Jvms.figure(fresh.get(1), 1, false));
    }
}
