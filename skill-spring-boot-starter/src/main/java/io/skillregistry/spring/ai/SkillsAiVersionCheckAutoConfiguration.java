package io.skillregistry.spring.ai;

import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/**
 * Warns at start-up of a framework that is too old for its adapter, which then stays off, or newer than those tested.
 * Nothing else would tell the user why no skill reaches the model. This class must load with any version, so it names classes as text.
 */
@AutoConfiguration
@ConditionalOnSkills
@ConditionalOnFlag(name = "skills.ai.enabled", matchIfMissing = true)
public final class SkillsAiVersionCheckAutoConfiguration {

    private static final String CHAT_CLIENT = "org.springframework.ai.chat.client.ChatClient";

    private static final String AI_SERVICE = "dev.langchain4j.service.spring.AiService";

    SkillsAiVersionCheckAutoConfiguration() {}

    @Bean
    SmartInitializingSingleton skillsAiVersionCheck(ApplicationContext context) {
        ClassLoader loader = context.getClassLoader();
        Predicate<String> isPresent = name -> ClassUtils.isPresent(name, loader);
        return () -> {
            String springAi = isPresent.test(CHAT_CLIENT)
                    ? ClassUtils.resolveClassName(CHAT_CLIENT, loader)
                            .getPackage()
                            .getImplementationVersion()
                    : null;
            boolean confirms = Binder.get(context.getEnvironment())
                    .bind("spring.ai.tools.confirmation.tools", Bindable.listOf(String.class))
                    .isBound();
            Log log = LogFactory.getLog(SkillsAiVersionCheckAutoConfiguration.class);
            warnings(SpringBootVersion.getVersion(), springAi, confirms, isPresent)
                    .forEach(log::warn);
            if (isPresent.test(AI_SERVICE)) {
                for (String bean : context.getBeanNamesForAnnotation(
                        ClassUtils.resolveClassName(AI_SERVICE, loader).asSubclass(Annotation.class))) {
                    log.warn("The @AiService " + bean
                            + " gets no skills. Build it with SkillsAiServices.service to give it some.");
                }
            }
        };
    }

    static List<String> warnings(
            @Nullable String bootVersion, @Nullable String springAi, boolean confirms, Predicate<String> isPresent) {
        List<String> warnings = new ArrayList<>();
        if (bootVersion != null && bootVersion.matches("[123]\\..*")) {
            warnings.add(
                    "Skill Registry needs Spring Boot 4, and this is " + bootVersion + ". The registry loads, but"
                            + " no skill reaches a model through Spring AI or MCP. Upgrade to Spring Boot 4 and Spring AI 2.0.");
        }
        if (springAi != null && !springAi.matches("([01]|2\\.[01])\\..*")) {
            warnings.add("Skill Registry is tested with Spring AI 2.0 and 2.1, and this is " + springAi + ". Check that"
                    + " skills, confirmations and reasoning still work, or use a tested version.");
        }
        if (confirms && springAi != null && springAi.startsWith("2.0.")) {
            warnings.add("Tools run with no confirmation: spring.ai.tools.confirmation.tools needs Spring AI 2.1.");
        }
        if (isPresent.test(CHAT_CLIENT)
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
