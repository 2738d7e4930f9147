package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static io.skillregistry.StateScope.tenant;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillsAdvisor;
import io.skillregistry.spring.ai.SkillsAiAutoConfiguration;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Release 0.1.0 wrote the databases in {@code released/}. Every later version must open them as they are. */
class ReleasedDatabaseTest extends OnEachDatabase {

    @BeforeEach
    void restoreTheDump() {
        ResourceDatabasePopulator dump = new ResourceDatabasePopulator(
                new ClassPathResource("released/" + server.name().toLowerCase(Locale.ROOT) + ".sql"));
        dump.setSqlScriptEncoding(UTF_8.name());
        dump.execute(cluster.pool());
    }

    @Test
    void everyStateIsReadAndTheLogGoesOn() {
        Registry registry = cluster.replica("new");
        Map.of(
                        USER,
                        Map.of("pdf", ACTIVE, Cluster.ODD_NAME, DISABLE),
                        PROJECT,
                        Map.ofEntries(
                                Map.entry("PDF", ENABLE),
                                Map.entry("git:commit", ACTIVE),
                                Map.entry("legacy", DISABLE),
                                Map.entry("say \"hi\" \\ <b>", ACTIVE),
                                Map.entry(Cluster.LONGEST_NAME, DISABLE)),
                        tenant("acme"),
                        Map.of("git:commit", DISABLE, Cluster.ODD_NAME, ACTIVE),
                        tenant("ACME"),
                        Map.of("pdf", DISABLE),
                        tenant("acme "),
                        Map.of("pdf", ENABLE),
                        tenant("../租户 \"😀\""),
                        Map.of("PDF", ACTIVE),
                        tenant("x".repeat(128)),
                        Map.of("PDF", DISABLE),
                        tenant("emptied"),
                        Map.of())
                .forEach((scope, states) -> assertThat(registry.statesAt(scope)).isEqualTo(states));

        cluster.replica("another").setState("git", DISABLE, PROJECT);
        registry.reload();
        assertThat(registry.isEnabled("git")).isFalse();
        // One of these says in which folder a disabled skill is.
        assertThat(cluster.count("skill_state_change")).isEqualTo(20);
        cluster.set("registry-id", "other");
        assertThat(cluster.replica("new").statesAt(PROJECT)).isEqualTo(Map.of("pdf", DISABLE));
    }

    @Test
    void conversationsKeepTheSkillsThatTheyLoaded(@TempDir Path dir) {
        Map<String, String> skills = Map.of(
                "pdf/SKILL.md", skill("pdf", "PDF-STEPS"),
                "commit/SKILL.md", skill("git:commit", "COMMIT-STEPS"),
                "odd/SKILL.md", skill(Cluster.ODD_NAME, "ODD-STEPS"));
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsJdbcAutoConfiguration.class,
                        SkillsAutoConfiguration.class,
                        SkillsAiAutoConfiguration.class))
                .withBean(DataSource.class, cluster::pool)
                .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, skills))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.store.type=jdbc",
                        "skills.store.jdbc.initialize-schema=never",
                        "skills.store.jdbc.conversations.retention=36500d")
                .run(context -> {
                    SkillsAdvisor advisor = context.getBean(SkillsAdvisor.class);
                    assertThat(nextTurn(advisor, Map.of(ChatMemory.CONVERSATION_ID, "chat-1")))
                            .contains("PDF-STEPS []", "COMMIT-STEPS [it's \"語😀\"]")
                            .doesNotContain("ODD-STEPS");
                    assertThat(nextTurn(
                                    advisor,
                                    Map.of(ChatMemory.CONVERSATION_ID, "chat-1", SkillsAdvisor.TENANT, "acme")))
                            .contains("ODD-STEPS [for acme]")
                            .doesNotContain("PDF-STEPS");
                });
    }

    private static String skill(String name, String body) {
        return "---\nname: \"" + name + "\"\ndescription: A skill.\n---\n" + body + " [$ARGUMENTS]";
    }

    /** Returns all that a model is sent in a later turn of a conversation. */
    private static String nextTurn(SkillsAdvisor advisor, Map<String, Object> parameters) {
        ChatModel echo =
                prompt -> new ChatResponse(List.of(new Generation(new AssistantMessage(prompt.getContents()))));
        return ChatClient.create(echo)
                .prompt()
                .messages(new UserMessage("Begin"), new AssistantMessage("Begun"), new UserMessage("Go on"))
                .advisors(spec -> spec.advisors(advisor).params(parameters))
                .call()
                .content();
    }
}
