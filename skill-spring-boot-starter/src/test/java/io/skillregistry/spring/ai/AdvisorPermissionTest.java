package io.skillregistry.spring.ai;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.annotation.Bean;
import reactor.core.scheduler.Schedulers;

class AdvisorPermissionTest extends AgentFixture {

    private static final ThreadLocal<String> CURRENT_TENANT = new ThreadLocal<>();

    private final Forms forms = new Forms();

    static final class Forms {
        final List<String> submitted = new CopyOnWriteArrayList<>();

        @Tool(description = "Submits a form.")
        String submit(String form) {
            submitted.add(form);
            return "submitted";
        }
    }

    static final class Tying {
        @Bean
        SkillTools formTools(Forms forms) {
            return SkillTools.of("pdf", forms);
        }
    }

    static final class Resolving {
        @Bean
        SkillAudienceResolver resolver() {
            return request -> SkillAudience.tenant(CURRENT_TENANT.get());
        }
    }

    @BeforeEach
    void tieTools() throws IOException {
        runner = runner.withBean(Forms.class, () -> forms).withBean(Tying.class);
        skill("tenants/acme/pdf", "description: Acme's forms.\nallowed-tools: submit", "ACME-STEPS");
    }

    @AfterEach
    void forgetTenant() {
        CURRENT_TENANT.remove();
    }

    private ChatClientRequestSpec as(String tenant, String text) {
        return in(tenant + "-c").user(text).advisors(a -> a.param(SkillsAdvisor.TENANT, tenant));
    }

    @Test
    void aTiedToolIsOfferedAndRunsOnlyWhileItsSkillIsLoaded() {
        run(() -> {
            model.calls("submit", Map.of("form", "early"))
                    .calls("Skill", Map.of("skill", "pdf"))
                    .calls("submit", Map.of("form", "loaded"));
            say("c", "Fill it in");
            assertThat(model.sent)
                    .extracting(sent -> sent.tools().contains("submit"))
                    .containsExactly(false, false, true, true);
            assertThat(model.sent.get(1).result()).contains("not available");
            assertThat(say("d", "Hello").tools()).doesNotContain("submit");

            model.calls("submit", Map.of("form", "next turn"))
                    .calls("submit", "{\"form\":\"late\"}", () -> set("pdf", DISABLE));
            assertThat(say("c", "Go on").tools()).doesNotContain("submit");
            assertThat(forms.submitted).containsExactly("loaded", "next turn");
        });
    }

    @Test
    void aToolThatSpringAiFindsAmongTheBeansIsNotTakenForAMissingOne() {
        ToolCallback bash = ToolCallbacks.from(new AdvisorRequestTest.Shell())[0];
        run(
                runner.withBean(ToolCallback.class, () -> bash)
                        .withPropertyValues("spring.ai.tools.resolution.fallback.enabled=true"),
                () -> {
                    model.calls("Bash", Map.of("command", "ls")).calls("Read", Map.of());
                    assertThat(ask("Go").results())
                            .satisfiesExactly(
                                    own -> assertThat(own).contains("ran ls"),
                                    missing -> assertThat(missing).contains("no such tool"));
                });
    }

    @Test
    void neitherFrontmatterNorATenantsOwnSkillGrantsATool() throws IOException {
        skill("skills/greedy", "description: Wants more.\nallowed-tools: submit", "GREEDY-STEPS");
        run(() -> {
            model.calls("submit", Map.of("form", "a"));
            assertThat(ask("/greedy").user()).contains("GREEDY-STEPS");
            model.calls("submit", Map.of("form", "b"));
            assertThat(send(as("acme", "/pdf")).user()).contains("ACME-STEPS");

            assertThat(model.sent).allSatisfy(sent -> assertThat(sent.tools()).doesNotContain("submit"));
            assertThat(forms.submitted).isEmpty();
            assertThat(send(as("globex", "/pdf")).tools()).contains("submit");
        });
    }

    @Test
    void aTenantGetsItsOwnSkillsStatesAndConversations() {
        run(() -> {
            registry.setState("git:commit", ACTIVE, StateScope.tenant("acme"));
            model.calls("Skill", Map.of("skill", "pdf"));
            Sent acme = send(as("acme", "Hello"));
            assertThat(acme.user()).contains("Acme's forms.", "git:commit");
            assertThat(acme.result()).contains("ACME-STEPS");
            assertThat(events.get(0).getTenant()).contains("acme");

            assertThat(send(as("globex", "Go on")).body()).doesNotContain("Acme", "STEPS", "git:commit");
            assertThat(say("c", "Go on").body()).doesNotContain("Acme", "STEPS", "git:commit");
            assertThat(send(as("acme", "Go on")).user()).contains("ACME-STEPS");
        });
    }

    @Test
    void aViewNarrowsTheListTheToolsAndTheCommandsAndNeverCrossesTenants() {
        run(() -> {
            set("git:commit", ACTIVE);
            SkillView git = registry.filter(skill -> skill.namespace().equals("git"));
            model.calls("Skill", Map.of("skill", "pdf"));
            Sent narrowed = send(client.prompt().user("/pdf").advisors(a -> a.param(SkillsAdvisor.VIEW, git)));
            assertThat(narrowed.user()).contains("git:commit").doesNotContain("forms", "STEPS");
            assertThat(narrowed.result()).startsWith("No skill is named");

            Sent crossed =
                    send(as("globex", "/pdf").advisors(a -> a.param(SkillsAdvisor.VIEW, registry.forTenant("acme"))));
            assertThat(crossed.user()).contains("PDF-STEPS").doesNotContain("Acme", "ACME");
        });
    }

    @Test
    void theResolverSeesTheCallersThreadAheadOfMemoryAndFailsClosed() {
        run(runner.withBean(Resolving.class), () -> {
            assertThatThrownBy(() -> say("c", "Hello")).hasStackTraceContaining("SkillsAdvisor.TENANT");
            CURRENT_TENANT.set("acme");
            assertThatThrownBy(() -> in("c").user("Hello").stream()
                            .content()
                            .subscribeOn(Schedulers.boundedElastic())
                            .blockLast())
                    .hasStackTraceContaining("The request has no tenant");
            assertThat(model.sent).isEmpty();
            assertThat(memory.get("c")).isEmpty();

            model.calls("Skill", Map.of("skill", "pdf"));
            assertThat(say("c", "Hello").result()).contains("ACME-STEPS");
            assertThat(send(as("globex", "/pdf")).user()).contains("PDF-STEPS");
        });
    }

    @Test
    void aTenantThatIsBlankUnknownOrSetTooLateFailsTheRequest() {
        run(() -> {
            assertThatThrownBy(() -> send(as(" ", "Hello"))).hasStackTraceContaining("A tenant id must be");

            SkillsAdvisor unsure =
                    SkillsAdvisor.builder(registry).resolver(request -> null).build();
            assertThatThrownBy(() -> send(client.prompt().user("Hello").advisors(unsure)))
                    .hasStackTraceContaining("returned null");

            Rewrite late = new Rewrite(
                    0,
                    request -> request.mutate()
                            .context(SkillsAdvisor.TENANT, "acme")
                            .build());
            assertThatThrownBy(() -> send(client.prompt().user("Hello").advisors(late)))
                    .hasStackTraceContaining("after the skills were chosen");
            assertThat(model.sent).isEmpty();
        });
    }

    @Test
    void anAdvisorThatOptsOutTooLateFailsTheRequest() {
        Rewrite late = new Rewrite(
                0,
                request ->
                        request.mutate().context(SkillsAdvisor.ENABLED, false).build());
        run(() -> {
            assertThatThrownBy(() -> send(client.prompt("Hello").advisors(late)))
                    .hasStackTraceContaining("after the skills were chosen");
            assertThat(model.sent).isEmpty();
        });
    }
}
