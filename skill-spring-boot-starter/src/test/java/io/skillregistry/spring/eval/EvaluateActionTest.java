package io.skillregistry.spring.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.ModelClient.Call;
import io.skillregistry.agent.ModelClient.Reply;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import io.skillregistry.spring.publish.VersionOperations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EvaluateActionTest {

    @TempDir
    Path dir;

    /** The model answers once for each permit. */
    private final Semaphore answers = new Semaphore(0);

    private final ModelClient model = (round, earlier) -> {
        try {
            answers.acquire();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return new Reply("", List.of(new Call("1", "Skill", "{\"skill\": \"pdf\"}")), 7, null);
    };

    private VersionOperations operations;

    private void inApplication(Consumer<SkillRepository> test) throws IOException {
        Files.createDirectories(dir.resolve("pdf/evals"));
        Files.writeString(dir.resolve("pdf/SKILL.md"), "---\nname: pdf\ndescription: Fills forms.\n---\nFill it.");
        Files.writeString(dir.resolve("pdf/evals/evals.json"), "[{\"prompt\": \"Fill it in\"}]");
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsRepositoryAutoConfiguration.class,
                        SkillsEvalAutoConfiguration.class))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.repository.type=file",
                        "skills.repository.require-evaluation=true")
                .withBean(ModelClient.class, () -> model)
                .run(context -> {
                    operations = context.getBean(VersionOperations.class);
                    context.getBean(SkillRepository.class).publish(dir.resolve("pdf"));
                    test.accept(context.getBean(SkillRepository.class));
                });
    }

    private Map<String, Object> act(String tenant, String action) {
        return operations.act(tenant, "pdf", 1, action, null, null, null);
    }

    private JsonNode evaluation() {
        return JsonMapper.shared()
                .valueToTree(operations.detail(null, "pdf", 1))
                .path("evaluation");
    }

    @Test
    void itRunsInTheBackgroundShowsProgressAndOpensTheWayToARelease() throws IOException {
        inApplication(repository -> {
            assertThat(evaluation().isMissingNode()).isTrue();
            assertThat(act(null, "evaluate").get("evaluation"))
                    .asInstanceOf(MAP)
                    .containsEntry("state", "running");
            answers.release();
            await().until(() -> evaluation().at("/progress/runsDone").asInt() == 1);
            act(null, "evaluate");
            assertThat(evaluation().at("/progress/tokens").asInt()).isEqualTo(7);
            assertThatThrownBy(() -> act(null, "release")).hasMessageContaining("require-evaluation");

            answers.release(2);
            await().until(() -> evaluation().get("state").asString().equals("done"));
            assertThat(evaluation().at("/cases/0/triggerRate").asDouble()).isOne();
            assertThat(evaluation().get("digest").asString())
                    .isEqualTo(repository.version("pdf", 1).digest());
            assertThat(evaluation().get("model").asString()).isEqualTo("unnamed");
            assertThat(act(null, "release")).containsEntry("status", "released");
        });
    }

    @Test
    void aCancelledEvaluationStoresNothing() throws IOException {
        inApplication(repository -> {
            act(null, "evaluate");
            await().until(answers::hasQueuedThreads);
            assertThat(act(null, "cancel-evaluation").get("evaluation")).isEqualTo(Map.of("state", "cancelled"));
            await().until(() -> !answers.hasQueuedThreads());
            assertThat(repository.version("pdf", 1).evaluation()).isEmpty();
            assertThatThrownBy(() -> act(null, "cancel-evaluation")).hasMessageContaining("running no evaluation");
        });
    }

    @Test
    void onlySoManyRunAtOnce() throws IOException {
        inApplication(repository -> {
            for (String tenant : List.of("a", "b", "c", "d")) {
                repository.forTenant(tenant).publish(dir.resolve("pdf"));
                act(tenant, "evaluate");
            }
            assertThatThrownBy(() -> act(null, "evaluate")).hasMessageContaining("4 evaluations are running");
            act("a", "cancel-evaluation");
            assertThat(act(null, "evaluate").get("evaluation"))
                    .asInstanceOf(MAP)
                    .containsEntry("state", "running");
        });
    }

    @Test
    void aVersionWhoseReportIsDamagedIsStillShown() throws IOException {
        inApplication(repository -> {
            var outcome = new SkillVersion.Evaluation(
                    true, "small", repository.version("pdf", 1).digest(), "");
            repository.evaluationRecorder("pdf", 1).accept(outcome, "{}");
            // The first two digits of the SHA-256 of "{}".
            FileSystemUtils.deleteRecursively(
                    dir.resolve(".san/repository/files/44").toFile());

            assertThat(evaluation().get("error").asString()).contains("'the evaluation'", "missing");
        });
    }
}
