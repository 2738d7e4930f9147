package io.skillregistry.benchmarks;

import io.skillregistry.SkillState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The sections that measure the registry against itself, a bare system call or a fixed limit. */
final class Targets {

    /** What "the same" and "independent of" allow for noise. A cost that grew with size would show as 100× or more. */
    private static final double SAME = 1.5;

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

    void reads() throws Exception {
        int few = options.size(100);
        report.section(
                "Reads at " + Report.count(many) + " skills",
                "Every skill is active. `lists` is `list()`, `listEnabled()` and `listActive()` together. The busy writer"
                        + " changes a tenant's state without a pause, so it nearly always holds the write lock, while the"
                        + " reads see the same states. Project writes, ten a second, add the first call on each new snapshot.");
        report.targets();
        for (String read : List.of("get", "isEnabled", "lists", "promptSection", "partialNameHit", "partialNameMiss")) {
            String work = "`" + read + "`";
            int cases = read.startsWith("partialName") ? 2 : 4;
            List<Figure> times = jvms.jmh(
                    "ReadBenchmark." + read,
                    Jvms.Pace.SHORT,
                    cases,
                    Map.of("smaller", trees.of(few), "larger", trees.of(many)));
            Figure alone = times.get(ReadBenchmark.LARGER);
            report.atMostTimes(work, alone, few + " skills", times.get(ReadBenchmark.SMALLER), SAME);
            if (cases > ReadBenchmark.BUSY_WRITER) {
                report.atMostTimes(
                        work + ", busy writer", times.get(ReadBenchmark.BUSY_WRITER), "no writer", alone, SAME);
                report.beside(work + ", project writes", times.get(ReadBenchmark.PROJECT_WRITES), "no writer", alone);
            }
        }
    }

    void writes() throws Exception {
        report.section(
                "`setState` at " + Report.count(many) + " skills",
                "The bare write puts the state file's own bytes in a temporary file, fsyncs it and renames it. The"
                        + " registry also fsyncs the folder, without which a power cut can undo the rename.");
        report.targets();
        for (int entries : List.of(10, many)) {
            List<Figure> times = jvms.jmh(
                    "WriteBenchmark.write", Jvms.Pace.DISK, 3, Map.of("tree", trees.of(many), "entries", entries));
            Figure ours = times.get(WriteBenchmark.SET_STATE);
            String work = "A file of " + Report.count(entries) + " entries";
            report.atMostTimes(work, ours, "bare write", times.get(WriteBenchmark.BARE), 2);
            report.beside(work, ours, "with an fsync of the folder", times.get(WriteBenchmark.BARE_WITH_FOLDER));
        }
    }

    void reload() throws Exception {
        report.section(
                "Reload of " + Report.count(many) + " with one edited",
                "The bare walk enters every folder and stats every file, on two threads. The glance only lists each"
                        + " skill's own folder and stats its SKILL.md. A prompt section makes the registry list each active"
                        + " skill's files, which later reloads must check too.");
        List<Figure> times = jvms.jmh("ReloadBenchmark.reload", Jvms.Pace.LONG, 4, Map.of("tree", trees.of(many)));
        Figure walk = times.get(ReloadBenchmark.WALK);
        Figure plain = times.get(ReloadBenchmark.RELOAD);
        Figure prompted = times.get(ReloadBenchmark.RELOAD_AFTER_PROMPT);
        report.targets();
        report.atMostTimes("`reload()`", plain, "bare walk", walk, 1.25);
        report.beside("`reload()`", plain, "glance", times.get(ReloadBenchmark.GLANCE));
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
        tenantWrite("One write, memory store", tree, "", "");
        tenantWrite("One write, file store", tree, tenantFiles(tree, TenantBenchmark.FEW), files);
    }

    private String tenantFiles(Path tree, int tenants) throws Exception {
        return trees.kept(
                        "tenants-" + tenants + "-over-" + tree.getFileName(),
                        project -> TenantBenchmark.makeFiles(tree, project, tenants))
                .toString();
    }

    private Figure tenantHeap(Path tree, String files, SkillState byDefault) throws Exception {
        return Jvms.figure(List.of(jvms.probeOurs("tenants", tree, files, many, byDefault)), 0, false);
    }

    private void tenantWrite(String work, Path tree, String fewFiles, String manyFiles) throws Exception {
        List<Figure> times = jvms.jmh(
                "TenantBenchmark.write",
                Jvms.Pace.SHORT,
                2,
                Map.of("tree", tree, "fewFiles", fewFiles, "manyFiles", manyFiles, "many", many));
        report.atMostTimes(work, times.get(1), TenantBenchmark.FEW + " tenants", times.get(0), SAME);
    }
}
