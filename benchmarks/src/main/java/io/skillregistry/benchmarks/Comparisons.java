package io.skillregistry.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** The sections on loading. They share the corpus scores and the figures from fresh JVMs. */
final class Comparisons {

    /** Contenders cannot share a fork, so they take turns: the machine drifts more between minutes than within one. */
    private static final int WARM_FORKS = 3;

    private record Key(Contender contender, int size) {}

    private record Fresh(Figure time, Figure heap) {}

    private final Options options;
    private final Trees trees;
    private final Jvms jvms;
    private final Report report;
    private final Map<Contender, Corpus.Score> scores = new EnumMap<>(Contender.class);
    private final Map<Key, Fresh> fresh = new HashMap<>();

    Comparisons(Options options, Trees trees, Jvms jvms, Report report) {
        this.options = options;
        this.trees = trees;
        this.jvms = jvms;
        this.report = report;
    }

    void corpus() throws Exception {
        score();
        if (scores.isEmpty()) {
            report.section("Read right", "Not run: it needs `--data` with `corpus/` and `corpus.jsonl`.");
            return;
        }
        report.section(
                "Read right",
                "Each file that is strict YAML with a description is loaded alone, and its description compared, white"
                        + " space collapsed. One that is kept whole where YAML would cut it at ` #` counts as right, for"
                        + " every contender; the last column counts it as wrong.");
        report.table("Contender", "Read right", "Files", "Of those, kept whole", "Exactly as YAML reads it");
        scores.forEach((contender, score) -> report.row(
                contender.title,
                String.format(Locale.ROOT, "%.2f%%", score.percentRight()),
                Report.count(score.exact() + score.keptWhole()) + " of " + Report.count(score.total()),
                Report.count(score.keptWhole()),
                String.format(Locale.ROOT, "%.2f%%", score.percentExact())));
    }

    private void score() throws Exception {
        Optional<Path> answers = options.dataFile("corpus.jsonl");
        if (scores.isEmpty() && answers.isPresent()) {
            Corpus corpus = Corpus.of(answers.get(), trees);
            for (Contender contender : options.contenders()) {
                if (!contender.isFloor()) {
                    scores.put(contender, corpus.score(contender, jvms));
                }
            }
        }
    }

    void warm() throws Exception {
        int some = options.size(1_000);
        int many = options.size(10_000);
        report.section(
                "Warm load",
                "JMH, each contender on its own classpath and checked to load exactly the tree's names. They take turns"
                        + " for three forks each, and a figure is the median and range of the forks' medians. The registry's"
                        + " load is `build()` and `list()`, with its defaults.");
        report.table("Contender", Report.count(some) + " skills", Report.count(many) + " skills");
        Map<Contender, List<Figure>> times = measureWarm(options.contenders(), some, many);
        times.forEach((contender, both) ->
                report.row(contender.title, both.get(0).toString(), both.get(1).toString()));
        if (!options.oursOnly()) {
            report.targets();
            race(
                    "Warm load of " + Report.count(some),
                    each -> requireNonNull(times.get(each)).get(0),
                    Contender::isPeer,
                    1.5);
            race(
                    "Warm load of " + Report.count(many),
                    each -> requireNonNull(times.get(each)).get(1),
                    Contender::isPeer,
                    2);
        }
    }

    private Map<Contender, List<Figure>> measureWarm(List<Contender> contenders, int smaller, int larger)
            throws Exception {
        Map<Contender, List<List<Figure>>> forks = new EnumMap<>(Contender.class);
        for (int round = 0; round < (options.small() ? 1 : WARM_FORKS); round++) {
            for (Contender contender : contenders) {
                forks.computeIfAbsent(contender, key -> new ArrayList<>())
                        .add(jvms.warmLoad(contender, trees.of(smaller), trees.of(larger)));
            }
        }
        Map<Contender, List<Figure>> times = new EnumMap<>(Contender.class);
        forks.forEach((contender, each) -> times.put(contender, List.of(acrossForks(each, 0), acrossForks(each, 1))));
        return times;
    }

    private static Figure acrossForks(List<List<Figure>> forks, int tree) {
        return Figure.of(forks.stream().map(fork -> fork.get(tree).median()).toList(), true);
    }

    void first() throws Exception {
        int few = options.size(100);
        int many = options.size(10_000);
        report.section(
                "First load and heap",
                "Fresh JVMs, the contenders taking turns, each checked to load exactly the tree's names. The time has"
                        + " class loading in it, but not the JVM's start or the opening of jars. Heap is what stays in use after a full collection.");
        measureFresh(options.contenders(), few, 5);
        measureFresh(options.contenders(), many, 5);
        report.table(
                "Contender",
                Report.count(few) + " skills",
                Report.count(many) + " skills",
                "Heap for " + Report.count(many));
        for (Contender contender : options.contenders()) {
            report.row(
                    contender.title,
                    fresh(contender, few).time().toString(),
                    fresh(contender, many).time().toString(),
                    fresh(contender, many).heap().toString());
        }
        report.targets();
        if (!options.oursOnly()) {
            score();
            race(
                    "First load of " + few
                            + (scores.isEmpty()
                                    ? ", among all peers (no corpus given)"
                                    : ", among peers that read over 99% right"),
                    each -> fresh(each, few).time(),
                    each -> each.isPeer()
                            && (scores.isEmpty()
                                    || requireNonNull(scores.get(each)).percentRight() > 99),
                    1);
            race(
                    "First load of " + Report.count(many),
                    each -> fresh(each, many).time(),
                    Contender::isPeer,
                    1.5);
        }
        report.atMost(
                "Heap kept for " + Report.count(many),
                fresh(Contender.OURS, many).heap(),
                14e6);
    }

    void scale() throws Exception {
        int many = options.size(10_000);
        int most = options.size(100_000);
        Contender ours = Contender.OURS;
        report.section(
                Report.count(most) + " skills",
                "The registry alone, measured as for the smaller trees, but in fewer fresh JVMs.");
        List<Figure> warm =
                requireNonNull(measureWarm(List.of(ours), many, most).get(ours));
        measureFresh(List.of(ours), many, 3);
        measureFresh(List.of(ours), most, 1);
        String base = Report.count(many) + " skills";
        report.targets();
        report.atMostTimes("Warm load", warm.get(1), base, warm.get(0), 12);
        report.atMostTimes(
                "First load", fresh(ours, most).time(), base, fresh(ours, many).time(), 12);
        report.atMostTimes(
                "Heap kept", fresh(ours, most).heap(), base, fresh(ours, many).heap(), 12);
    }

    /** Prints the registry beside the fastest of its rivals. */
    private void race(String work, Function<Contender, Figure> time, Predicate<Contender> rival, double least) {
        Figure ours = time.apply(Contender.OURS);
        options.contenders().stream()
                .filter(rival)
                .min(Comparator.comparingDouble(each -> time.apply(each).median()))
                .ifPresentOrElse(
                        best -> report.faster(work, ours, best.title, time.apply(best), least),
                        () -> report.figure(work + " (there is none)", ours));
    }

    private void measureFresh(List<Contender> contenders, int size, int rounds) throws Exception {
        Map<Contender, List<List<String>>> answers = new EnumMap<>(Contender.class);
        for (int round = 0; round < (options.small() ? 1 : rounds * options.effort()); round++) {
            for (Contender contender : contenders) {
                if (!fresh.containsKey(new Key(contender, size))) {
                    answers.computeIfAbsent(contender, key -> new ArrayList<>())
                            .add(jvms.probe(contender, "load", trees.of(size), contender));
                }
            }
        }
        answers.forEach((contender, lines) -> fresh.put(
                new Key(contender, size), new Fresh(Jvms.figure(lines, 0, true), Jvms.figure(lines, 1, false))));
    }

    private Fresh fresh(Contender contender, int size) {
        return requireNonNull(fresh.get(new Key(contender, size)));
    }
}
