package io.skillregistry.eval;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillState;
import io.skillregistry.internal.registry.FolderRegistries;
import io.skillregistry.internal.text.Json;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command that evaluates a folder. All its skills count as active, so that they compete for each prompt. */
final class FolderEvaluation {

    private FolderEvaluation() {}

    /** Prints and writes the reports, and returns whether there is one and all passed. */
    static boolean run(Path folder, Path reportFolder, PrintStream out) throws IOException {
        List<EvalReport> reports = new ArrayList<>();
        Set<Problem> unloaded = new LinkedHashSet<>();
        Path top = folder.toAbsolutePath().normalize();
        for (RegistryBuilder builder : FolderRegistries.of(top)) {
            try (Registry registry = builder.defaultState(SkillState.ACTIVE).build()) {
                reports.addAll(SkillEvaluator.builder(registry).build().evaluateAll());
                // A skill that does not load has no report, and must not pass for that.
                registry.problems().stream()
                        .filter(problem -> problem.severity() == Problem.Severity.ERROR
                                && !problem.location().equals(top.toUri()))
                        .forEach(unloaded::add);
            }
        }
        long good = reports.stream().filter(EvalReport::passed).count();
        boolean passed = good > 0 && good == reports.size() && unloaded.isEmpty();
        String text = Stream.concat(reports.stream(), unloaded.stream())
                        .map(each -> each + "\n\n")
                        .collect(Collectors.joining())
                + (reports.isEmpty()
                        ? "No skill has cases. Name a folder that holds a SKILL.md and evals/evals.json.\n"
                        : "Skills evaluated: " + reports.size() + ". Passed: " + good + ".\n");
        out.print(text);
        Files.createDirectories(reportFolder);
        Files.writeString(reportFolder.resolve("report.txt"), text);
        Files.writeString(
                reportFolder.resolve("report.json"), Json.write(new Summary(passed, List.copyOf(unloaded), reports)));
        return passed;
    }

    record Summary(boolean passed, List<Problem> problems, List<EvalReport> reports) {}
}
