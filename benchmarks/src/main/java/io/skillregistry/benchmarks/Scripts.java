package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.shell.BareBubblewrap;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellSession;
import io.skillregistry.shell.SkillShell;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The cost of a command that does nothing, beside {@code bwrap} alone. */
record Scripts(Options options, Report report) {

    private static final int FILES = 10;

    void run() throws Exception {
        int rounds = options.size(300) * options.effort();
        report.section(
                "A command in the sandbox",
                "The command is `true`, for a skill of " + FILES + " files, as " + System.getProperty("user.name")
                        + ". The bare `bwrap` is started from the same JVM with the same mounts, and runs `/bin/true`"
                        + " with no shell. Each figure is the median of " + rounds + " calls, taken in turns.");
        Sandbox bubblewrap;
        try {
            bubblewrap = Sandbox.bubblewrap();
        } catch (IllegalStateException e) {
            report.text("Not measured. " + e.getMessage());
            return;
        }

        AtomicReference<Sandbox.Job> lastJob = new AtomicReference<>();
        Sandbox recording = job -> {
            lastJob.set(job);
            return bubblewrap.run(job);
        };
        try (Registry registry = registry();
                SkillShell shell = SkillShell.builder()
                        .skills(List.of("demo"))
                        .sandbox(recording)
                        .build();
                ShellSession conversation = shell.session(null, "1")) {
            List<Skill> skills = List.of(registry.require("demo"));
            conversation.run(skills, "true");
            List<String> bare = BareBubblewrap.command(Objects.requireNonNull(lastJob.get()));
            List<Figure> times = inTurns(
                    rounds,
                    List.of(
                            () -> new ProcessBuilder(bare).start().waitFor(),
                            () -> conversation.run(skills, "true").exitCode(),
                            () -> {
                                try (ShellSession request = shell.session(null, null)) {
                                    return request.run(skills, "true").exitCode();
                                }
                            }));
            report.targets();
            report.atMostTimes("A command", times.get(1), "bare `bwrap`", times.get(0), 2);
            report.atMostTimes("With a working folder made and deleted", times.get(2), "bare `bwrap`", times.get(0), 2);
        }
    }

    static Registry registry() {
        Map<String, String> files = new HashMap<>(Map.of("demo/SKILL.md", "---\ndescription: Demo\n---\nRun it."));
        for (int i = 1; i < FILES; i++) {
            files.put("demo/scripts/" + i + ".py", "print('a line')\n".repeat(300));
        }
        return Registry.builder()
                .inMemory()
                .addSource(SkillSource.of(SkillScope.PROJECT, files))
                .build();
    }

    /** Times each command, after as many calls again to warm up. */
    static List<Figure> inTurns(int rounds, List<Callable<Integer>> commands) throws Exception {
        List<List<Double>> samples = Stream.<List<Double>>generate(ArrayList::new)
                .limit(commands.size())
                .toList();
        for (int round = -rounds; round < rounds; round++) {
            for (int i = 0; i < commands.size(); i++) {
                long start = System.nanoTime();
                int exitCode = commands.get(i).call();
                long elapsed = System.nanoTime() - start;
                Ours.check(exitCode == 0, "A command failed");
                if (round >= 0) {
                    samples.get(i).add((double) elapsed);
                }
            }
        }
        return samples.stream().map(times -> Figure.of(times, true)).toList();
    }
}
