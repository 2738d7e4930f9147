package io.skillregistry.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillTools;
import io.skillregistry.spring.ai.SkillsAiAutoConfiguration;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.model.chat.client.autoconfigure.ChatClientAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ScriptedChatModelTest {

    static final class Forms {
        @Tool(description = "Submits a form.")
        String submit(String form) {
            return "submitted " + form;
        }
    }

    private final ScriptedChatModel model = new ScriptedChatModel();

    @TempDir
    Path dir;

    private void run(Consumer<ChatClient> test, String... properties) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsAiAutoConfiguration.class,
                        ToolCallingAutoConfiguration.class,
                        ChatClientAutoConfiguration.class))
                .withPropertyValues(
                        "skills.project-dir=" + dir, "skills.user-home=" + dir, "skills.defaults.active=pdf")
                .withPropertyValues(properties)
                .withBean(
                        SkillSource.class,
                        () -> SkillSource.of(
                                SkillScope.BUNDLED,
                                Map.of("pdf/SKILL.md", "---\ndescription: Fills forms.\n---\nSubmit it.")))
                .withBean(SkillTools.class, () -> SkillTools.of("pdf", new Forms()))
                .withBean(ScriptedChatModel.class, () -> model)
                .run(context ->
                        test.accept(context.getBean(ChatClient.Builder.class).build()));
    }

    @Test
    void aMessageLoadsASkillAndCallsItsTool() {
        run(chat -> {
            model.loads("pdf").calls("submit", Map.of("form", "W-9")).answers("Sent.");

            assertThat(chat.prompt("Send my W-9").call().content()).isEqualTo("Sent.");
            assertThat(model.toolResults()).last().asString().contains("submitted W-9");
        });
    }

    @Test
    void aToolThatIsNotOfferedFailsTheTest() {
        run(chat -> {
            model.calls("submit", Map.of("form", "W-9"));
            assertThatThrownBy(() -> chat.prompt("Send it").stream().content().blockLast())
                    .hasStackTraceContaining("the request offers [Skill");
        });
    }

    @Test
    void aTurnMayUseOurToolsBeyondSpringAisDefaultLimitAndIsThenToldToAnswer() {
        run(chat -> {
            IntStream.range(0, 201).forEach(i -> model.loads("pdf"));
            assertThat(chat.prompt("Go").call().content()).isEqualTo("Done.");
            assertThat(model.toolResults().get(199)).contains("already loaded");
            assertThat(model.toolResults().get(200)).contains("Tell the user what is done");
        });
    }

    @Test
    void aLimitThatTheOperatorSetsHoldsForOurToolsToo() {
        run(
                chat -> {
                    model.loads("pdf").loads("pdf").loads("pdf");
                    assertThat(chat.prompt("Go").call().content()).contains("limit (2) exceeded");
                },
                "spring.ai.tools.limits.max-calls-per-tool-default=2");
    }
}
