package io.skillregistry.spring.ai;

import io.skillregistry.spring.internal.ConditionalOnSkills;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/**
 * Warns at start-up of a framework that is too old for its adapter. The adapter then stays off, and nothing else would
 * tell the user why no skill reaches the model. This class must load with any version, so it names classes as text.
 */
@AutoConfiguration
@ConditionalOnSkills
@ConditionalOnBooleanProperty(name = "skills.ai.enabled", matchIfMissing = true)
public final class SkillsAiVersionCheckAutoConfiguration {

    SkillsAiVersionCheckAutoConfiguration() {}

    @Bean
    SmartInitializingSingleton skillsAiVersionCheck(ApplicationContext context) {
        return () -> warnings(
                        SpringBootVersion.getVersion(), name -> ClassUtils.isPresent(name, context.getClassLoader()))
                .forEach(LogFactory.getLog(SkillsAiVersionCheckAutoConfiguration.class)::warn);
    }

    static List<String> warnings(@Nullable String bootVersion, Predicate<String> isPresent) {
        List<String> warnings = new ArrayList<>();
        if (bootVersion != null && bootVersion.matches("[123]\\..*")) {
            warnings.add(
                    "Skill Registry needs Spring Boot 4, and this is " + bootVersion + ". The registry loads, but"
                            + " no skill reaches a model through Spring AI or MCP. Upgrade to Spring Boot 4 and Spring AI 2.0.");
        }
        if (isPresent.test("org.springframework.ai.chat.client.ChatClient")
                && !isPresent.test("org.springframework.ai.chat.client.ChatClientBuilderCustomizer")) {
            warnings.add("No skill reaches the model: Skill Registry needs Spring AI 2.0, and this version is older."
                    + " Upgrade Spring AI, or set skills.ai.enabled=false if you serve skills yourself.");
        }
        if (isPresent.test("dev.langchain4j.service.AiServices")
                && !isPresent.test("dev.langchain4j.internal.CurrentInvocation")) {
            warnings.add("No skill reaches an AI Service: Skill Registry is built for LangChain4j 1.24, and cannot use"
                    + " this version. Change it, or set skills.ai.enabled=false if you serve skills yourself.");
        }
        return warnings;
    }
}
