package io.skillregistry.spring.ai;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationView;
import io.skillregistry.StateScope;
import io.skillregistry.agent.Placement;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.SkillUsage.FileRead;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.agent.SkillUsage.Use;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.ai.Chat.Way;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The same conversations through each real client, against servers that enforce their provider's rules. */
@ParameterizedClass
@MethodSource("ways")
class EveryProviderTest extends ChatFixture {

    private static final Map<String, String> PDF = Map.of("skill", "pdf");

    @Parameter
    Way way;

    private final ObservationRegistry observations = ObservationRegistry.create();
    private Placement placement = Placement.FIRST_MESSAGE;
    private Chat chat;
    private SkillUsage usage;

    static Stream<Way> ways() {
        return Stream.of(Chat.Provider.values())
                .flatMap(provider -> Stream.of(false, true)
                        .flatMap(
                                stream -> Stream.of(new Way(provider, stream, false), new Way(provider, stream, true))))
                .filter(way -> way.memoryInsideLoop() || !way.provider().isLangChain4j());
    }

    private Sent say(String text) {
        return say(text, Map.of());
    }

    private Sent say(String text, Map<String, Object> parameters) {
        chat = chat != null ? chat : new Chat(way, model.url(), registry, placement, observations);
        usage = chat.say(text, parameters).orElse(null);
        return model.last();
    }

    private String digest(String skill) {
        return registry.require(skill).digest();
    }

    @Test
    void aSkillThatTheModelLoadsIsSentOnceOnEveryTurnAndReported() {
        model.calls("Skill", PDF)
                .callsTogether("Skill", PDF, "Skill", PDF)
                .callsTogether(
                        "ReadSkillFile",
                        Map.of("skill", "pdf", "path", "notes.md"),
                        "ReadSkillFile",
                        Map.of("skill", "pdf", "path", "data.json"));
        Sent first = say("Fill it in");
        assertThat(first.results())
                .startsWith(registry.skillInvocationPrompt("pdf"))
                .endsWith("PDF-NOTES", "{\"a\": 1.50} and more");
        assertThat(first.count("PDF-STEPS")).isOne();
        assertThat(usage.offered()).containsExactly("pdf");
        assertThat(usage.skills()).containsExactly(new Use("pdf", digest("pdf"), "", Trigger.MODEL, false));
        assertThat(usage.filesRead())
                .containsExactly(
                        new FileRead("pdf", digest("pdf"), "notes.md"),
                        new FileRead("pdf", digest("pdf"), "data.json"));

        assertThat(say("Go on").count("PDF-STEPS")).isOne();
        model.calls("Skill", PDF);
        Sent third = say("And again");
        assertThat(third.count("PDF-STEPS")).isOne();
        assertThat(third.result()).contains("already loaded");
        assertThat(third.users().get(0)).startsWith(first.user());
        assertThat(third.users()).endsWith("Go on", "And again");
        assertThat(usage.skills()).containsExactly(new Use("pdf", digest("pdf"), "", Trigger.MODEL, true));
        assertThat(chat.events)
                .extracting(
                        SkillInvokedEvent::getDigest,
                        event -> event.getConversationId().orElseThrow())
                .containsExactly(tuple(digest("pdf"), "c"));
    }

    @Test
    void aSlashCommandStaysOnItsMessageWithTheListInTheSystemPrompt() {
        placement = Placement.SYSTEM;
        say("Hello");
        Sent command = say("/commit the fix");
        assertThat(command.system()).startsWith(Chat.SYSTEM).contains("- pdf: Fills");
        assertThat(command.user()).contains("COMMIT-STEPS [the fix]");

        assertThat(say("Go on").users()).containsExactly("Hello", command.user(), "Go on");
        assertThat(usage.skills()).containsExactly(new Use("git:commit", digest("commit"), "", Trigger.USER, true));
    }

    @Test
    void aRequestThatFailsLeavesNoSkillLoaded() {
        say("/pdf kept");
        model.calls("launch_rocket", Map.of());
        assertThatThrownBy(() -> say("/commit lost")).hasStackTraceContaining("launch_rocket");
        chat.forgetUnansweredCall();

        assertThat(say("Go on").body()).contains("File: [kept]").doesNotContain("COMMIT-STEPS");
    }

    @Test
    void aTiedToolJoinsInTheMiddleOfTheLoopAndLearnsItsSkillAndTenant() {
        model.calls("submit", Map.of("form", "early")).calls("Skill", PDF).calls("submit", Map.of("form", "a"));
        say("Fill it in", Map.of(SkillsAdvisor.TENANT, "acme"));
        assertThat(model.sent)
                .extracting(sent -> sent.tools().contains("submit"))
                .containsExactly(false, false, true, true);
        assertThat(model.sent.get(1).result()).contains("not available");
        // Thinking is left out only when the tools have changed under it.
        if (way.provider().name().endsWith("ANTHROPIC")) {
            assertThat(model.sent)
                    .extracting(sent -> sent.count("\"signature\""))
                    .containsExactly(0, 1, 0, 1);
        }

        model.calls("submit", Map.of("form", "b"));
        say("Go on", Map.of(SkillsAdvisor.TENANT, "acme"));
        assertThat(chat.submitted).containsExactly("a by pdf for acme", "b by pdf for acme");
    }

    @Test
    void aSkillThatIsSwitchedOffLeavesTheNextRequestEvenWithinATurn() {
        set("git:commit", ACTIVE);
        model.calls("Skill", Map.of("skill", "git:commit"));
        say("Commit it");
        model.calls("Skill", PDF)
                .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "notes.md"))
                .calls("submit", "{\"form\":\"late\"}", () -> set("pdf", DISABLE));
        Sent midway = say("Fill it in");
        assertThat(midway.body()).contains("COMMIT-STEPS").doesNotContain("PDF-");
        assertThat(midway.tools()).doesNotContain("submit");
        assertThat(chat.submitted).isEmpty();

        set("git:commit", DISABLE);
        assertThat(say("Go on").body()).doesNotContain("PDF-", "COMMIT-", "skills-directory");
        assertThat(usage.skills()).isEmpty();
    }

    @Test
    void overTheBudgetANewSubjectBringsItsSkillsAndEachStepIsInTheChatsTrace() {
        addLedgers(40, 1_000);
        List<Observation.Context> steps = new CopyOnWriteArrayList<>();
        observations.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return Objects.toString(context.getName()).startsWith("skills.");
            }

            @Override
            public void onStop(Observation.Context context) {
                steps.add(context);
            }
        });
        Sent first = say("Check subject17");
        assertThat(first.user()).contains("- ledger-17: Keeps").doesNotContain("ledger-39");

        model.calls("SearchSkills", Map.of("query", "subject38 PRIVATE"))
                .calls("Skill", Map.of("skill", "PRIVATE"))
                .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "notes.md"));
        Observation request = Observation.start("request", observations);
        Sent later = request.scoped(() -> say("/commit subject39 PRIVATE"));
        assertThat(later.users().get(0)).isEqualTo(first.user());
        assertThat(later.user()).contains("- ledger-39: Keeps");
        assertThat(later.results().get(0)).contains("- ledger-38: Keeps");
        assertThat(usage.offered())
                .contains("ledger-17", "ledger-38", "ledger-39")
                .hasSizeLessThan(40);

        assertThat(steps)
                .extracting(
                        Observation.Context::getName,
                        step -> step.getLowCardinalityKeyValue("outcome").getValue())
                .containsExactly(
                        tuple("skills.load", "success"), tuple("skills.search", "success"),
                        tuple("skills.load", "failure"), tuple("skills.read", "success"));
        assertThat(steps.get(0).getHighCardinalityKeyValues().toString()).contains("git:commit", digest("commit"));
        assertThat(steps).allSatisfy(step -> {
            assertThat(step.getAllKeyValues().toString()).doesNotContain("PRIVATE");
            assertThat(Stream.iterate(
                                    step.getParentObservation(),
                                    Objects::nonNull,
                                    (ObservationView up) -> up.getContextView().getParentObservation())
                            .map(up -> up.getContextView().getName()))
                    .contains(way.provider().isLangChain4j() ? "request" : "spring.ai.chat.client");
        });
    }

    @Test
    void aToolThatOnlyASkillSuggestsGetsAdviceAndAnyOtherStillFails() {
        model.calls("pdf", Map.of())
                .calls("Skill", PDF)
                .callsTogether("Bash", Map.of("command", "ls"), "git_commit", Map.of())
                .calls("mcp__scanner__scan", Map.of());
        List<String> results = say("Fill it in").results();
        assertThat(results.get(0)).contains("Call the Skill tool with 'pdf'");
        assertThat(results.get(2)).contains("no such tool", "ReadSkillFile");
        assertThat(results.subList(3, 5)).containsOnly(results.get(2));

        model.calls("launch_rocket", Map.of());
        assertThatThrownBy(() -> say("Go on")).hasStackTraceContaining("launch_rocket");
    }

    @Test
    void theApplicationLoadsASkillForOneRequestAndMayLeaveToolsOut() {
        Sent sent = say("/pdf", Map.of(SkillsAdvisor.TOOLS, false, SkillsAdvisor.LOAD, Map.of("commit", "all")));
        assertThat(sent.tools()).isEmpty();
        assertThat(sent.user()).contains("PDF-STEPS", "COMMIT-STEPS [all]").doesNotContain("skills-directory");
        assertThat(usage.skills()).extracting(Use::trigger).containsExactly(Trigger.APPLICATION, Trigger.USER);
        assertThat(say("Go on").body()).contains("PDF-STEPS").doesNotContain("COMMIT-STEPS");

        registry.setState("git:commit", DISABLE, StateScope.tenant("acme"));
        assertThatThrownBy(() -> say("Go on", Map.of(SkillsAdvisor.LOAD, "commit", SkillsAdvisor.TENANT, "acme")))
                .hasStackTraceContaining("is disabled");
    }

    @Test
    void aRequestThatOptsOutOrHidesASkillDoesNotMakeTheConversationForgetIt() {
        model.calls("ReadSkillFile", Map.of("skill", "git:commit", "path", "SKILL.md"));
        say("/commit");
        assertThat(say("Aside", Map.of(SkillsAdvisor.VIEW, registry.filter(skill -> false)))
                        .count("COMMIT-"))
                .isZero();
        assertThat(say("Go on").count("COMMIT-STEPS")).isOne();
        assertThat(say("Aside", Map.of(SkillsAdvisor.ENABLED, false)).count("COMMIT-"))
                .isZero();
        assertThat(usage).isNull();
        assertThat(say("Go on").count("COMMIT-STEPS")).isOne();
    }

    @Test
    void aSecondTenantWithTheSameConversationIdIsRefusedAndLeavesNoTrace() {
        say("ACME-SECRET", Map.of(SkillsAdvisor.TENANT, "acme"));
        for (Map<String, Object> other : List.<Map<String, Object>>of(
                Map.of(SkillsAdvisor.TENANT, "globex"),
                Map.of(SkillsAdvisor.TENANT, "globex", SkillsAdvisor.ENABLED, false),
                Map.of())) {
            assertThatThrownBy(() -> say("INTRUDER", other)).hasStackTraceContaining("belongs to another tenant");
        }
        assertThat(model.sent).hasSize(1);
        assertThat(say("Go on", Map.of(SkillsAdvisor.VIEW, registry.forTenant("acme")))
                        .body())
                .contains("ACME-SECRET")
                .doesNotContain("INTRUDER");
    }

    @Test
    void aFlagIsOffInAnyWordForOffAndAnUnknownWordIsRefused() {
        assertThat(say("/pdf", Map.of(SkillsAdvisor.ENABLED, "no")).body()).doesNotContain("PDF-");
        assertThat(say("Hello", Map.of(SkillsAdvisor.TOOLS, 0)).tools()).isEmpty();
        assertThatThrownBy(() -> say("Hello", Map.of(SkillsAdvisor.ENABLED, "nope")))
                .hasStackTraceContaining("must be true or false");
    }

    @Test
    void anImageThatTheModelReadsIsShownForTheRestOfTheTurnWhileItsSkillIsOn() throws IOException {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB), "png", png);
        String image = Base64.getEncoder().encodeToString(png.toByteArray());
        Map<String, String> page = Map.of("file_path", "page.png");
        Map<String, Object> files = Map.of(SkillsAdvisor.FILES, Map.of("page.png", png.toByteArray()));
        // No command runs here, so this stand-in only gives what the shell's first script would.
        Sandbox idle = job -> {
            job.output().write(Files.readAllBytes(Files.writeString(job.work().resolve("ready"), "ready")));
            return new Sandbox.Exit(0, null);
        };
        try (SkillShell shell = SkillShell.builder()
                .sandbox(idle)
                .skills(List.of("pdf"))
                .directory(dir.resolve("shell"))
                .build()) {
            chat = new Chat(way, model.url(), registry, agent -> agent.shell(shell), observations);
            model.callsTogether("Read", page, "submit", Map.of("form", "a")).calls("Read", page);
            say("/pdf", files);
            assertThat(model.sent).extracting(sent -> sent.count(image)).containsExactly(0, 1, 2);
            assertThat(say("Go on").count(image)).isZero();

            model.calls("Read", page).calls("submit", "{\"form\":\"b\"}", () -> set("pdf", DISABLE));
            assertThat(say("Look again", files).count(image)).isZero();
            assertThat(model.sent.get(model.sent.size() - 2).count(image)).isOne();
        }
    }
}
