package io.skillregistry.spring.eval;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.eval.EvalReport;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.spring.test.SkillsTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

@SkillsTest
@Import(SliceEvaluatorTest.Skills.class)
class SliceEvaluatorTest {

    static class Skills {
        @Bean
        SkillSource skills() {
            return SkillSource.of(
                    SkillScope.PROJECT,
                    Map.of(
                            "pdf/SKILL.md", "---\ndescription: Fills forms.\n---\nFill it.",
                            "pdf/evals/evals.json", "[{\"prompt\": \"Fill in this form\"}]"));
        }
    }

    @Test
    void theSliceHasAnEvaluatorWithNoModel(@Autowired SkillEvaluator evaluator) {
        EvalReport report = evaluator.evaluate("pdf");
        assertThat(report.passed()).isTrue();
        assertThat(report.model()).isEmpty();
    }
}
