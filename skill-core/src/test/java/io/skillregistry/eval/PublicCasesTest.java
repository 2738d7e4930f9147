package io.skillregistry.eval;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.eval.EvalReport.Case;
import io.skillregistry.internal.load.EvalCase;
import io.skillregistry.internal.load.EvalCases;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The cases of public skills, which are other people's work and so lie outside the project. */
class PublicCasesTest extends EvalFixture {

    private static final Path ARCHIVE = Path.of("../../shared/data/evals.tar.xz");

    @Test
    void everyPublicCaseIsReadAsItsAuthorWroteIt() throws IOException {
        assumeTrue(Files.exists(ARCHIVE), "the public cases are not beside the project");
        files.clear();
        try (var tar = new TarArchiveInputStream(
                new XZCompressorInputStream(new BufferedInputStream(Files.newInputStream(ARCHIVE))))) {
            for (ArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (!entry.isDirectory() && entry.getName().contains("/skills/")) {
                    files.put(entry.getName().replaceFirst(".*?/skills/", ""), new String(tar.readAllBytes(), UTF_8));
                }
            }
        }

        SkillEvaluator evaluator = SkillEvaluator.builder(registry()).build();
        List<EvalReport> reports = registry.list().stream()
                .map(skill -> evaluator.evaluate(skill.fullName()))
                .toList();

        assertThat(reports).hasSize(161).flatExtracting(EvalReport::problems).isEmpty();
        for (EvalReport report : reports) {
            JsonNode file = JsonMapper.shared().readTree(files.get(report.skill() + "/evals/evals.json"));
            JsonNode written = file.isArray() ? file : either(file, "evals", "cases");
            List<EvalCase> read =
                    EvalCases.of(registry.require(report.skill()).definition()).cases();
            assertThat(read).hasSize(written.size());
            for (int i = 0; i < read.size(); i++) {
                JsonNode one = written.get(i);
                assertThat(read.get(i).prompt())
                        .isEqualTo(either(one, "prompt", "question").asString());
                assertThat(read.get(i).expectedOutput())
                        .isEqualTo(
                                either(one, "expected_output", "ground_truth").asString());
                assertThat(read.get(i).assertions())
                        .hasSize(one.path("assertions").size()
                                + one.path("expected_behavior").size());
                assertThat(read.get(i).files()).hasSize(one.path("files").size());
            }
        }
        List<Case> cases =
                reports.stream().flatMap(report -> report.cases().stream()).toList();
        List<Case> positive = cases.stream().filter(Case::shouldTrigger).toList();
        assertThat(cases).hasSize(616);
        assertThat(positive).hasSize(488);
        assertThat(registry.list().stream()
                        .flatMap(skill -> EvalCases.of(skill.definition()).cases().stream())
                        .flatMap(each -> each.assertions().stream())
                        .filter(assertion -> assertion.regex() != null))
                .hasSize(62);
        long offered = positive.stream().filter(Case::offered).count();
        System.out.println("Offered: " + offered + ". First: "
                + positive.stream().filter(each -> each.rank() == 1).count());
        assertThat(offered).isGreaterThan(470);
    }

    private static JsonNode either(JsonNode node, String key, String other) {
        return node.has(key) ? node.get(key) : node.get(other);
    }
}
