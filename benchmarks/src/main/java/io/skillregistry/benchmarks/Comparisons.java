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

    private static final int FRESH_JVMS = 5;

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
                if (contender != Contender.FLOOR) {
                    scores.put(contender, corpus.score(contender, jvms));
                }
            }
        }
    }

    void first() throws Exception {
        int few = options.size(100);
        int many = options.size(10_000);
        report.section(
                "First load and heap",
                "Fresh JVMs, the contenders taking turns, each checked to load exactly the tree's names. The time has"
                        + " class loading in it, but not the JVM's start or the opening of jars. Heap is what stays in use after a full collection.");
        measureFresh(options.contenders(), few);
        measureFresh(options.contenders(), many);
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

    private void measureFresh(List<Contender> contenders, int size) throws Exception {
        Map<Contender, List<List<String>>> answers = new EnumMap<>(Contender.class);
        for (int round = 0; round < (options.small() ? 1 : FRESH_JVMS * options.effort()); round++) {
            for (Contender contender : contenders) {
                answers.computeIfAbsent(contender, key -> new ArrayList<>())
                        .add(jvms.probe(contender, "load", trees.of(size), contender));
            }
        }
        answers.forEach((contender, lines) -> fresh.put(
                new Key(contender, size), new Fresh(Jvms.figure(lines, 0, true), Jvms.figure(lines, 1, false))));
    }

    private Fresh fresh(Contender contender, int size) {
        return requireNonNull(fresh.get(new Key(contender, size)));
    }
}
