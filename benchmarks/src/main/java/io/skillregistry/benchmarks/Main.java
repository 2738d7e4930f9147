package io.skillregistry.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the chosen sections in a fixed order. A missed target is a result; a failed check ends the run. */
final class Main {

    private interface Section {
        void run() throws Exception;
    }

    private Main() {}

    public static void main(String[] args) throws Exception {
        try {
            run(Options.parse(args));
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static void run(Options options) throws Exception {
        Path target = Path.of(System.getProperty("benchmarks.target"));
        Trees trees = new Trees(options.skills(), target.resolve("trees"));
        Jvms jvms = new Jvms(options, target);
        Report report = new Report(!options.small());
        Comparisons comparisons = new Comparisons(options, trees, jvms, report);
        Targets targets = new Targets(options, trees, jvms, report);

        Map<String, Section> sections = new LinkedHashMap<>();
        sections.put("corpus", comparisons::corpus);
        sections.put("first", comparisons::first);

        sections.put("reload", targets::reload);
        sections.put("advisor", targets::advisor);
        sections.put("search", targets::search);
        Waiting waiting = new Waiting(options, trees, jvms, report);

        sections.put("waiting", waiting::chats);
        sections.put("recall", new Recall(options, target, report)::run);
        sections.put("tenants", targets::tenants);
        sections.put("git", new GitTargets(options, trees, jvms, report)::run);
        sections.put("repository", new Repositories(options, trees, report)::run);
        sections.put("scripts", new Scripts(options, report)::run);
        sections.put("pods", new PodScripts(options, report)::run);
        sections.put("soak", () -> Soak.section(options, trees, jvms, report));
        for (String name : options.sections()) {
            if (!sections.containsKey(name)) {
                throw new IllegalArgumentException(
                        name + " is not an option or a section. The sections are " + sections.keySet() + ".");
            }
        }

        report.text("# Benchmarks");
        report.text(machine(target));
        report.text(trees.describe());
        report.text(
                "Unless its section says otherwise, a figure is the median of one fork's JMH iterations, or of fresh JVMs, with their range."
                        + " A megabyte is 1,000,000 bytes.");
        for (Map.Entry<String, Section> section : sections.entrySet()) {
            if (options.sections().isEmpty() || options.sections().contains(section.getKey())) {
                long start = System.nanoTime();
                section.getValue().run();
                System.err.println(section.getKey() + " took " + (System.nanoTime() - start) / 1_000_000_000 + " s");
            }
        }
    }

    private static String machine(Path target) throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String cpu = (Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        long memory = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
                .getTotalMemorySize();
        return String.format(
                Locale.ROOT,
                "%s, %d cores, %.0f GiB; %s %s on %s; %s %s with default flags (%s), but for a heap that does not shrink in fresh JVMs.",
                cpu,
                Runtime.getRuntime().availableProcessors(),
                memory / (double) (1 << 30),
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                Files.getFileStore(target).type(),
                System.getProperty("java.vm.name"),
                Runtime.version(),
                ManagementFactory.getGarbageCollectorMXBeans().get(0).getName());
    }
}
