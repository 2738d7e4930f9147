package io.skillregistry.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Skill;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.eval.EvalReport.Case;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillRepositoryBuilder;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VersionEvaluationTest extends EvalFixture {

    private static final String GOOD = skill("pdf", "Can fill a form.", "FILLED and SIGNED");
    private static final String BAD = skill("pdf", "Can fill a form.", "FILLED");

    @TempDir
    Path dir;

    private SkillRepository repository;
    private SkillEvaluator evaluator;

    private void start(UnaryOperator<SkillRepositoryBuilder> options) {
        files.keySet().removeIf(path -> path.startsWith("pdf/"));
        repository = options.apply(SkillRepository.builder().directory(dir.resolve("repository")))
                .build();
        settings.addSource(repository.source()).addSource(repository.tenantSource());
        evaluator = evaluator(EvalFixture::obey).build();
    }

    private SkillVersion publish(SkillRepository to, String skill, String cases) throws IOException {
        Path folder = Files.createTempDirectory(dir, "upload")
                .resolve(skill.lines().toList().get(1).substring("name: ".length()));
        Files.createDirectories(folder.resolve("evals"));
        Files.writeString(folder.resolve("SKILL.md"), skill);
        if (!cases.isEmpty()) {
            Files.writeString(folder.resolve("evals/evals.json"), cases);
        }
        return to.publish(folder).get(0);
    }

    @Test
    void aPendingVersionIsSeenByItsEvaluationAloneAndItsReportIsStored() throws IOException {
        start(builder -> builder);
        SkillVersion pending = publish(repository, GOOD, CASES);
        EvalReport report = evaluator((round, earlier) -> {
                    assertThat(registry.list()).extracting(Skill::fullName).containsExactly("mail");
                    return obey(round, earlier);
                })
                .build()
                .evaluate(pending);

        report.verify();
        assertThat(repository.version("pdf", 1).evaluation())
                .contains(new SkillVersion.Evaluation(true, "unnamed", pending.digest(), ""));
        assertThat(repository.evaluationReport("pdf", 1).map(EvalReport::fromJson))
                .contains(report);
        assertThat(registry.statesAt(StateScope.PROJECT)).isEmpty();
    }

    @Test
    void aReportFromTheBackgroundNamesWhoAskedForIt() throws IOException {
        Thread caller = Thread.currentThread();
        settings.actor(() -> caller.equals(Thread.currentThread()) ? "ada" : "");
        start(builder -> builder);

        evaluator.prepare(publish(repository, GOOD, CASES)).start().join().verify();

        assertThat(repository.version("pdf", 1).lastStep())
                .extracting(SkillVersion.Step::action, SkillVersion.Step::actor)
                .containsExactly(SkillVersion.Action.EVALUATED, "ada");
    }

    @Test
    void aVersionCannotPassByDroppingTheReleasedVersionsCase() throws IOException {
        start(builder -> builder);
        SkillVersion first =
                repository.release("pdf", publish(repository, GOOD, CASES).number());
        SkillVersion second = publish(
                repository, BAD, "[{\"id\": \"renamed\", \"prompt\": \"Sort my mail\", \"should_trigger\": false}]");

        EvalReport report = evaluator.evaluate(second);

        assertThat(report.cases()).extracting(Case::id).containsExactly("renamed", "fill");
        assertThatThrownBy(report::verify)
                .hasMessageContaining("fill (of the released version)")
                .hasMessageContaining("'is signed' failed in 3 of 3 runs");
        assertThat(report.baseline().orElseThrow().digest()).isEqualTo(first.digest());
        assertThat(report.baseline().orElseThrow().passed()).isTrue();
    }

    @Test
    void theReleasedVersionsBrokenCasesDoNotHoldUpTheirRepair() throws IOException {
        start(builder -> builder);
        repository.release(
                "pdf",
                publish(repository, GOOD, "[{\"prompt\": \"Fill it\", \"files\": [\"gone\"]}, 5]")
                        .number());
        EvalReport report = evaluator.evaluate(publish(repository, GOOD, CASES));
        report.verify();
        assertThat(report.problems()).hasSize(2);
    }

    @Test
    void aTenantsVersionIsEvaluatedInThatTenantsView() throws IOException {
        start(builder -> builder);
        for (String tenant : List.of("acme", "other")) {
            SkillRepository own = repository.forTenant(tenant);
            own.release(
                    tenant, publish(own, skill(tenant, "Is private.", "no"), "").number());
        }
        registry.setState("mail", SkillState.DISABLE, StateScope.tenant("acme"));
        SkillVersion version = publish(repository.forTenant("acme"), GOOD, CASES);

        evaluator.evaluate(version).verify();

        assertThat(last(requests.get(0))).contains("- acme:", "- pdf:").doesNotContain("- other:", "- mail:");
        assertThat(repository.forTenant("acme").version("pdf", 1).evaluation()).isPresent();
        assertThatThrownBy(() -> evaluator.forTenant("other").evaluate(version))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> evaluator.forTenant("other").evaluate("acme"))
                .isInstanceOf(SkillNotFoundException.class);
        evaluator.forTenant("acme").evaluate(publish(repository, GOOD, CASES)).verify();
        assertThat(repository.version("pdf", 1).evaluation()).isEmpty();
    }

    @Test
    void aTenantsVersionGetsNoToolOfASharedSkillWithItsName() throws IOException {
        start(builder -> builder);
        SkillEvaluator withTool = evaluator(EvalFixture::obey)
                .agent(SkillAgent.builder(registry)
                        .tie("pdf", new Tool("submit", "Submits.", "{}"))
                        .build())
                .build();
        withTool.evaluate(publish(repository.forTenant("acme"), GOOD, CASES)).verify();
        assertThat(requests)
                .flatExtracting(Turn.Round::tools)
                .extracting(Tool::name)
                .doesNotContain("submit");
        withTool.evaluate(publish(repository, GOOD, CASES)).verify();
        assertThat(requests)
                .flatExtracting(Turn.Round::tools)
                .extracting(Tool::name)
                .contains("submit");
    }

    @Test
    void stagingAndReleaseCanNeedAPassThatCoversTheReleasedVersionButARollBackDoesNot() throws IOException {
        start(builder -> builder.requireEvaluation(true));
        SkillVersion noCases = publish(repository, GOOD, "");
        assertThatThrownBy(() -> repository.release("pdf", 1)).hasMessageContaining("has had none");
        evaluator.evaluate(noCases);
        assertThatThrownBy(() -> repository.stage("pdf", 1, Stage.percent(10))).hasMessageContaining("did not pass");

        evaluator.evaluate(publish(repository, GOOD, CASES));
        SkillVersion third = publish(repository, GOOD + "More.", CASES);
        evaluator.evaluate(third);
        repository.stage("pdf", 2, Stage.percent(10));
        repository.release("pdf", 2);
        assertThatThrownBy(() -> repository.release("pdf", 3)).hasMessageContaining("released version 2");
        evaluator.evaluate(third);
        repository.release("pdf", 3);

        assertThat(repository.release("pdf", 2).status()).isEqualTo(SkillVersion.Status.RELEASED);
    }

    @Test
    void aPluginsVersionHasItsFullNameAndItsSharedFiles() throws IOException {
        start(builder -> builder);
        Path kit = dir.resolve("kit");
        for (var file : Map.of(
                        ".claude-plugin/plugin.json", "{\"name\": \"kit\"}",
                        "lib/rules.md", "THE-RULES",
                        "skills/pdf/SKILL.md", GOOD + "See ${CLAUDE_PLUGIN_ROOT}/lib/rules.md",
                        "skills/pdf/evals/evals.json",
                                "[{\"prompt\": \"Fill it\", \"expected_skill\": \"pdf\", \"assertions\": [\"mentions THE-RULES\"]}]")
                .entrySet()) {
            Files.createDirectories(kit.resolve(file.getKey()).getParent());
            Files.writeString(kit.resolve(file.getKey()), file.getValue());
        }
        SkillVersion version = repository.publish(kit).get(0);
        EvalReport report = evaluator(script(
                        loads(version.name()),
                        calls(
                                Tool.READ_FILE,
                                Map.of("skill", version.name(), "path", "${CLAUDE_PLUGIN_ROOT}/lib/rules.md"))))
                .build()
                .evaluate(version);
        report.verify();
        assertThat(report.digest()).isEqualTo(version.digest());
    }

    @Test
    void anEvaluationCannotBeRequiredWithoutReview() {
        assertThatThrownBy(
                        () -> start(builder -> builder.requireEvaluation(true).review(false)))
                .hasMessageContaining("review=true");
    }

    @Test
    void aReportOnTheListAloneOpensNoWayToARelease() throws IOException {
        start(builder -> builder.requireEvaluation(true));
        SkillVersion bad = publish(repository, BAD, CASES);

        SkillEvaluator.builder(registry).build().evaluate(bad).verify();

        assertThatThrownBy(() -> repository.release("pdf", 1)).hasMessageContaining("had no model");
    }

    @Test
    void oneThatIsCancelledBeforeItRunsLetsGoOfTheVersionsThatItHeld() throws IOException {
        start(builder -> builder);
        repository.release("pdf", publish(repository, GOOD, CASES).number());
        Path unpacked = registry.require("pdf").directory().orElseThrow();
        Evaluation evaluation = evaluator.prepare("pdf");
        repository.release("pdf", publish(repository, BAD, CASES).number());
        repository.release("pdf", publish(repository, BAD + "More.", CASES).number());
        assertThat(unpacked).exists();

        evaluation.cancel();

        await().until(() -> !Files.exists(unpacked));
        assertThatThrownBy(evaluation::run).isInstanceOf(CancellationException.class);
        assertThat(requests).isEmpty();
    }
}
