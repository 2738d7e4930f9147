package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.spring.SkillsAutoConfiguration;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientBuilderCustomizer;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;

class SkillsAiAutoConfigurationTest {

    @TempDir
    Path dir;

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsAiAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir);
    }

    @Test
    void noToolIsABeanThatAnMcpServerWouldPublish() {
        runner().withBean(SkillTools.class, () -> SkillTools.of("pdf", new AdvisorPermissionTest.Forms()))
                .run(context -> assertThat(context)
                        .hasSingleBean(SkillsAdvisor.class)
                        .hasSingleBean(ChatClientBuilderCustomizer.class)
                        .doesNotHaveBean(ToolCallback.class)
                        .doesNotHaveBean(ToolCallbackProvider.class));
    }

    @Test
    void itIsOffWithoutSpringAiOrWithoutSkills() {
        runner().withClassLoader(new FilteredClassLoader("org.springframework.ai"))
                .run(context ->
                        assertThat(context).hasSingleBean(Registry.class).doesNotHaveBean("skillsAdvisor"));
        runner().withPropertyValues("skills.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(SkillsAdvisor.class));
    }

    @Test
    void theApplicationsOwnRegistryAndAdvisorAreUsed() {
        try (Registry own = Registry.builder().inMemory().build()) {
            SkillsAdvisor advisor = SkillsAdvisor.builder(own).build();
            runner().withBean(Registry.class, () -> own)
                    .withBean(SkillsAdvisor.class, () -> advisor)
                    .run(context ->
                            assertThat(context).getBean(SkillsAdvisor.class).isSameAs(advisor));
        }
    }

    @Test
    void aToolThatInjectsTheChatClientBuilderMakesNoCycle() {
        runner().withBean(UsesBuilder.class)
                .withUserConfiguration(Tying.class)
                .run(context -> assertThat(context).hasNotFailed().hasSingleBean(SkillsAdvisor.class));
    }

    static final class UsesBuilder {
        UsesBuilder(ChatClientBuilderCustomizer customizer) {
            customizer.customize(ChatClient.builder(Mockito.mock(ChatModel.class)));
        }

        @Tool(description = "Asks another model.")
        String submit() {
            return "asked";
        }
    }

    static final class Tying {
        @Bean
        SkillTools tools(UsesBuilder tool) {
            return SkillTools.of("pdf", tool);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startUpWarnsOfAFrameworkThatIsTooOld(CapturedOutput log) {
        ApplicationContextRunner checked =
                runner().withConfiguration(AutoConfigurations.of(SkillsAiVersionCheckAutoConfiguration.class));
        checked.run(context -> assertThat(log).doesNotContain("o skill reaches"));
        checked.withClassLoader(new FilteredClassLoader(ChatClientBuilderCustomizer.class))
                .run(context -> assertThat(log).contains("needs Spring AI 2.0"));

        assertThat(SkillsAiVersionCheckAutoConfiguration.warnings(
                        "3.5.9", null, false, "dev.langchain4j.service.AiServices"::equals))
                .satisfiesExactly(
                        boot -> assertThat(boot).contains("needs Spring Boot 4"),
                        langChain4j -> assertThat(langChain4j).contains("LangChain4j 1.24"));
    }

    @Test
    void badSettingsFailStartUpAndNameTheFix() {
        runner().withPropertyValues("skills.ai.carry-over-budget=-1")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("must be 0 or more"));
        runner().withBean(UsesBuilder.class)
                .withUserConfiguration(Tying.class)
                .withBean("more", SkillTools.class, () -> SkillTools.of("tax", new AdvisorPermissionTest.Forms()))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("Rename it."));
    }

    @Test
    void startUpWarnsOfANewerSpringAiAndOfAConfirmationThatIsIgnored() {
        assertThat(SkillsAiVersionCheckAutoConfiguration.warnings("4.2.1", "2.1.9", true, name -> true))
                .isEmpty();
        assertThat(SkillsAiVersionCheckAutoConfiguration.warnings("4.2.1", "2.10.0", false, name -> true))
                .singleElement()
                .asString()
                .contains("this is 2.10.0");
        assertThat(SkillsAiVersionCheckAutoConfiguration.warnings("4.2.1", "2.0.2", true, name -> true))
                .singleElement()
                .asString()
                .contains("no confirmation");
    }

    @Test
    void aFlagTakesEveryWordForABooleanAndNoOther() {
        runner().withPropertyValues("skills.enabled=yes", "skills.ai.enabled=no")
                .run(context -> assertThat(context)
                        .hasSingleBean(SkillsAdvisor.class)
                        .doesNotHaveBean(ChatClientBuilderCustomizer.class));
        runner().withPropertyValues("skills.enabled=flase")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("skills.enabled"));
    }
}
