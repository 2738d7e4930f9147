package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.spring.jdbc.SkillsJdbcAutoConfiguration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.model.chat.memory.repository.jdbc.autoconfigure.JdbcChatMemoryRepositoryAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class AdvisorReplicasTest extends AgentFixture {

    private ChatClientRequestSpec as(String tenant, String text) {
        return in("c").user(text).advisors(a -> a.param(SkillsAdvisor.TENANT, tenant));
    }

    @Test
    void aLoadedSkillStaysInForceOnAnotherReplicaThatSharesTheChatMemory() {
        ApplicationContextRunner replica = runner.withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        JdbcTemplateAutoConfiguration.class,
                        JdbcChatMemoryRepositoryAutoConfiguration.class,
                        SkillsJdbcAutoConfiguration.class))
                .withPropertyValues("skills.store.type=jdbc", "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID());

        run(replica, () -> {
            model.calls("Skill", Map.of("skill", "pdf", "args", "tax.pdf"));
            send(as("acme", "Fill it in"));

            run(replica.withPropertyValues("spring.ai.chat.memory.repository.jdbc.initialize-schema=never"), () -> {
                ScriptedModel.Sent next = send(as("acme", "Go on"));
                assertThat(next.users()).hasSize(2).startsWith("Fill it in");
                assertThat(next.user()).containsOnlyOnce("PDF-STEPS for {x} [tax.pdf]");
                assertThatThrownBy(() -> send(as("globex", "Show me"))).hasStackTraceContaining("another tenant");
                assertThat(send(as("acme", "And on")).body()).doesNotContain("Show me");
            });
        });
    }
}
