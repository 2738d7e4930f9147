package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.eval.EvalReport;
import io.skillregistry.publish.SkillVersion.Action;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The repository in {@code repository-format-2/} was written once, by 0.3.0. Every later version must open it as it is. */
class StoredFormat2Test extends RepositoryFixture {

    @BeforeEach
    void openACopy() throws IOException {
        Path frozen = Path.of("src/test/resources/repository-format-2");
        try (Stream<Path> files = Files.walk(frozen)) {
            for (Path file : files.toList()) {
                Files.copy(file, dir.resolve("repository").resolve(frozen.relativize(file)));
            }
        }
        start();
    }

    @Test
    void everyVersionAndStepIsReadAndTheLogGoesOn() {
        assertThat(repository.versions())
                .map(SkillVersion::toString)
                .containsExactly("kit:plan 1 RELEASED", "pdf 1 RELEASED", "pdf 2 PURGED", "pdf 3 STAGED");
        assertThat(repository.version("pdf", 2).steps())
                .map(SkillVersion.Step::reason)
                .containsExactly("", "Holds a key", "");
        assertThat(repository.version("pdf", 3).steps())
                .map(SkillVersion.Step::action)
                .containsExactly(
                        Action.PUBLISHED,
                        Action.EVALUATED,
                        Action.STAGED,
                        Action.UNSTAGED,
                        Action.STAGED,
                        Action.STAGED);
        assertThat(repository.tenants()).as("without the erased one").containsExactly("globex");
        assertThat(registry.forTenant("globex").require("pdf").instructions()).isEqualTo("Own");
        assertThat(registry.problems()).isEmpty();

        repository.release("pdf", 3);

        assertThat(settings.build().version("pdf", 1).status()).isEqualTo(SkillVersion.Status.RETIRED);
    }

    @Test
    void theStageAndTheEvaluationAreKept() {
        SkillVersion staged = repository.version("pdf", 3);

        assertThat(staged.stage()).contains(Stage.tenants("acme").percent(10));
        assertThat(registry.require("pdf").instructions()).isEqualTo("One");
        assertThat(registry.forTenant("acme").require("pdf").instructions()).isEqualTo("Three");
        assertThat(staged.evaluation())
                .contains(new SkillVersion.Evaluation(
                        true,
                        "small",
                        staged.digest(),
                        repository.version("pdf", 1).digest()));
        EvalReport report =
                EvalReport.fromJson(repository.evaluationReport("pdf", 3).orElseThrow());
        assertThat(report).returns(true, EvalReport::passed).returns(Duration.ofMillis(1500), EvalReport::time);
    }

    @Test
    void aVersionFromGitKeepsItsOriginItsScopeAndItsPluginsFiles() {
        Skill plan = registry.require("kit:plan");

        assertThat(repository.version("kit:plan", 1).origin().orElseThrow().source())
                .isEqualTo("vendor");
        assertThat(plan.scope()).isEqualTo(SkillScope.USER_PLUGIN);
        assertThat(plan.directory().orElseThrow().resolve("../../shared/rules.md"))
                .hasContent("Shared rules.");
    }
}
