package io.skillregistry.benchmarks;

import io.skillregistry.SkillState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The sections that measure the registry against itself, a bare system call or a fixed limit. */
final class Targets {

    private final Options options;
    private final Trees trees;
    private final Jvms jvms;
    private final Report report;
    private final int many;

    Targets(Options options, Trees trees, Jvms jvms, Report report) {
        this.options = options;
        this.trees = trees;
        this.jvms = jvms;
        this.report = report;
        this.many = options.size(10_000);
    }

    void reload() throws Exception {
        report.section(
                "Reload of " + Report.count(many) + " with one edited",
                "The bare walk enters every folder and stats every file, on two threads. A prompt section makes the registry list each active"
                        + " skill's files, which later reloads must check too.");
        List<Figure> times = jvms.jmh("ReloadBenchmark.reload", Jvms.Pace.LONG, 3, Map.of("tree", trees.of(many)));
        Figure walk = times.get(ReloadBenchmark.WALK);
        Figure plain = times.get(ReloadBenchmark.RELOAD);
        Figure prompted = times.get(ReloadBenchmark.RELOAD_AFTER_PROMPT);
        report.targets();
        report.atMostTimes("`reload()`", plain, "bare walk", walk, 1.25);

        report.atMostTimes("`reload()` after a prompt section of every skill", prompted, "bare walk", walk, 1.25);
    }

    void advisor() throws Exception {
        int some = options.size(1_000);
        report.section(
                "The advisor",
                "A whole `ChatClient` call to a model that answers at once, with " + AdvisorBenchmark.ACTIVE + " of "
                        + Report.count(some) + " skills active, within the budget, and none loaded.");
        List<Figure> times = jvms.jmh("AdvisorBenchmark.request", Jvms.Pace.LONG, 3, Map.of("tree", trees.of(some)));
        Figure without = times.get(AdvisorBenchmark.WITHOUT);
        report.targets();
        report.beside("A request", times.get(AdvisorBenchmark.WITH), "no advisor", without);
        report.atMost("Added to a request", times.get(AdvisorBenchmark.WITH).minus(without), 50e3);
        report.atMost(
                "Added, with a conversation id",
                times.get(AdvisorBenchmark.IN_A_CONVERSATION).minus(without),
                50e3);
    }

    void search() throws Exception {
        String queries = options.dataFile("search.jsonl").map(Path::toString).orElse("");
        report.section(
                "Search at " + Report.count(many) + " skills",
                "The ten best of all skills, averaged over "
                        + (queries.isEmpty()
                                ? "queries cut from the skills: six words of a description, or 1,500 characters of a body."
                                : "the tasks of `search.jsonl`; a keyword query is all of one task's keywords.")
                        + " The index is built by the first search of a fresh JVM, and its size is the heap that this adds.");
        List<Figure> times = jvms.jmh(
                "SearchBenchmark.search", Jvms.Pace.LONG, 2, Map.of("tree", trees.of(many), "queries", queries));
        List<List<String>> index = new ArrayList<>();
        for (int round = 0; round < options.effort(); round++) {
            index.add(jvms.probeOurs("index", trees.of(many)));
        }
        report.targets();
        report.atMost("Keyword query", times.get(SearchBenchmark.KEYWORDS), 2e6);
        report.atMost("Full task", times.get(SearchBenchmark.TASKS), 20e6);
        report.atMost("Index size", Jvms.figure(index, 1, false), 60e6);
        report.figure("Index build", Jvms.figure(index, 0, true));
    }

    void tenants() throws Exception {
        Path tree = trees.of(options.size(1_000));
        report.section(
                Report.count(many) + " tenants over " + Report.count(options.size(1_000)) + " skills",
                "Each tenant has ten overrides. Heap is that of the whole registry and its store, after every tenant's"
                        + " view has answered `list()`, `listActive()`, `get` and `promptSection()`.");
        String files = tenantFiles(tree, many);
        report.targets();
        report.atMost("Heap, memory store, ten active for each", tenantHeap(tree, "", SkillState.ENABLE), 50e6);
        report.atMost("Heap, file store, ten active for each", tenantHeap(tree, files, SkillState.ENABLE), 50e6);
        report.atMost("Heap, memory store, all but ten active", tenantHeap(tree, "", SkillState.ACTIVE), 50e6);
        report.atMost(
                "Heap added by 256 loaded tenants over " + Report.count(many) + " active skills",
                Jvms.figure(List.of(jvms.probeOurs("tenant-heap", trees.of(many))), 0, false),
                23e6);
    }

    private String tenantFiles(Path tree, int tenants) throws Exception {
        return trees.kept(
                        "tenants-" + tenants + "-over-" + tree.getFileName(),
                        project -> Tenants.makeFiles(tree, project, tenants))
                .toString();
    }

    private Figure tenantHeap(Path tree, String files, SkillState byDefault) throws Exception {
        return Jvms.figure(List.of(jvms.probeOurs("tenants", tree, files, many, byDefault)), 0, false);
    }
}
