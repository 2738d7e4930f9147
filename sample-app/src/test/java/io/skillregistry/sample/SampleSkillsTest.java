package io.skillregistry.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.eval.EvalReport;
import io.skillregistry.eval.EvalReport.Case;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.eval.SkillsEvalAutoConfiguration;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Runs the cases of the skills that the application ships, with no model. */
class SampleSkillsTest {

    @ImportAutoConfiguration({SkillsAutoConfiguration.class, SkillsEvalAutoConfiguration.class})
    static class SkillsOnly {}

    @Test
    void eachSkillIsTheBestMatchForItsOwnPromptsAndForNoNearMiss(@TempDir Path data) {
        try (var context = new SpringApplicationBuilder(SkillsOnly.class)
                .web(WebApplicationType.NONE)
                .run("--sample.data=" + data, "--skills.default-state=active", "--skills.mcp.enabled=false")) {
            List<EvalReport> reports = context.getBean(SkillEvaluator.class).evaluateAll();

            assertThat(reports)
                    .extracting(EvalReport::skill)
                    .containsExactly(
                            "code-review", "csv-profile", "explain-stack-trace", "git:commit", "meeting-notes");
            for (EvalReport report : reports) {
                report.verify();
                for (Case each : report.cases()) {
                    assertThat(each.rank() == 1).as(report.toString()).isEqualTo(each.shouldTrigger());
                }
            }
        }
    }
}
