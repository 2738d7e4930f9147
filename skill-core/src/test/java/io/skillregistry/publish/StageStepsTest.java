package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StageStepsTest extends RepositoryFixture {

    private void publishThree() {
        start();
        Stream.of("one", "two", "three").forEach(body -> repository.publish(skill("pdf", body)));
    }

    private List<Status> statuses() {
        assertThat(settings.build().history("pdf")).isEqualTo(repository.history("pdf"));
        return repository.history("pdf").stream().map(SkillVersion::status).toList();
    }

    @Test
    void aStageEndsWithTheStatusThatTheVersionHad() {
        publishThree();
        repository.release("pdf", 1);
        repository.release("pdf", 2);
        assertThat(repository.stage("pdf", 1, Stage.tenants("acme").percent(10)).stage())
                .contains(new Stage.Audience(Set.of("acme"), 10));
        assertThat(statuses()).containsExactly(Status.STAGED, Status.RELEASED, Status.PENDING);
        repository.stage("pdf", 3, Stage.percent(5));
        assertThat(statuses()).containsExactly(Status.RETIRED, Status.RELEASED, Status.STAGED);
        assertThatThrownBy(() -> repository.unstage("pdf", 1)).hasMessageContaining("not staged");
        assertThatThrownBy(() -> repository.withdraw("pdf", 1)).hasMessageContaining("not the released");
        assertThat(repository.unstage("pdf").stage()).isEmpty();
        assertThat(statuses()).containsExactly(Status.RETIRED, Status.RELEASED, Status.PENDING);
    }

    @Test
    void rejectingReleasingAndWithdrawingEndAStage() {
        publishThree();
        repository.stage("pdf", 1, Stage.percent(5));
        assertThat(repository.reject("pdf", 1, "no").steps())
                .extracting(SkillVersion.Step::action)
                .containsExactly(Action.PUBLISHED, Action.STAGED, Action.UNSTAGED, Action.REJECTED);
        assertThatThrownBy(() -> repository.stage("pdf", 1, Stage.percent(5))).hasMessageContaining("rejected");
        repository.stage("pdf", 2, Stage.percent(5));
        repository.release("pdf", 2);
        assertThat(repository.staged()).isEmpty();
        repository.stage("pdf", 3, Stage.percent(5));
        repository.withdraw("pdf");
        assertThat(statuses()).containsExactly(Status.REJECTED, Status.RETIRED, Status.PENDING);
    }

    @Test
    void aPublisherMayNotStageWhatItMayNotRelease() {
        settings.separateReleaser(true);
        publishThree();
        assertThatThrownBy(() -> repository.stage("pdf", 1, Stage.percent(1)))
                .hasMessageContaining("separate-releaser");
        actor = "bob";
        repository.stage("pdf", 1, Stage.percent(1));
        actor = "ada";
        assertThatThrownBy(() -> repository.stage("pdf", 1, Stage.percent(100)))
                .hasMessageContaining("separate-releaser");
    }

    @Test
    void anEvaluationIsKeptWithItsVersion() throws IOException {
        publishThree();
        Evaluation outcome =
                new Evaluation(true, "small", repository.version("pdf", 2).digest(), "");
        repository.evaluationRecorder("pdf", 2).accept(outcome, "{}");
        SkillRepository other = settings.build();
        assertThat(other.version("pdf", 2).evaluation()).contains(outcome);
        assertThat(other.evaluationReport("pdf", 2)).contains("{}");
        assertThat(other.version("pdf", 2).source().open("v2-pdf/pdf/SKILL.md")).hasContent(text("pdf", "two"));
        assertThatThrownBy(() -> repository.evaluationRecorder("pdf", 1).accept(outcome, "{}"))
                .hasMessageContaining("own content");
    }
}
