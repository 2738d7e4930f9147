package io.skillregistry.eval;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.SkillAgent;
import io.skillregistry.shell.Programs;
import io.skillregistry.shell.SkillShell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("process")
class SandboxEvaluationTest extends EvalFixture {

    /** Returns a builder with the sandbox, or skips the test. */
    SkillShell.Builder sandbox() {
        return SkillShell.builder().sandbox(Programs.bubblewrap());
    }

    @Test
    void theSandboxHasTheCasesInputsAndNoOtherEvalsAndTheGraderSeesWhatWasMade(@TempDir Path temp) {
        files.putAll(Map.of(
                "pdf/evals/files/in.txt", "the-input", "pdf/evals/key.txt", "SECRET", "pdf/evals/evals.json", """
                [{"prompt": "Fill in this form", "files": ["evals/files/in.txt"], "assertions": ["mentions /skills/pdf/SKILL.md"]}]"""));
        List<String> graded = new ArrayList<>();
        try (SkillShell shell = sandbox().skills(List.of("pdf")).directory(temp).build()) {
            EvalReport report = evaluator(script(
                            loads("pdf"),
                            calls(
                                    "Bash",
                                    Map.of(
                                            "command",
                                            "find /skills . -type f; tr a-z A-Z < evals/files/in.txt > out.txt"))))
                    .agent(SkillAgent.builder(registry()).shell(shell).build())
                    .grader((round, earlier) -> {
                        graded.add(last(round));
                        return grade(round, earlier);
                    })
                    .runs(1)
                    .build()
                    .evaluate("pdf");

            report.verify();
            assertThat(report.cases().get(0).runs().get(0).output())
                    .contains("./evals/files/in.txt")
                    .doesNotContain("key.txt", "evals.json");
            assertThat(last(requests.get(0))).doesNotContain("the-input");
            assertThat(graded.get(0)).contains("out.txt", "THE-INPUT");
        }
    }
}
