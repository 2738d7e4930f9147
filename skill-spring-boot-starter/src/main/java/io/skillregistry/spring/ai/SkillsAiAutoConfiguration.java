package io.skillregistry.spring.ai;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.SkillAgentConfiguration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientBuilderCustomizer;
import org.springframework.ai.chat.client.DefaultChatClientBuilder;
import org.springframework.ai.model.tool.DefaultToolCallingManager;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.tool.resolution.ToolCallbackResolver;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Scope;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Makes the {@link SkillsAdvisor} bean, unless the application has its own, and adds it to every injected builder. */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@ConditionalOnClass(ChatClientBuilderCustomizer.class)
@Import(SkillAgentConfiguration.class)
@ImportRuntimeHints(SkillsAiAutoConfiguration.Hints.class)
public final class SkillsAiAutoConfiguration {

    SkillsAiAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    SkillsAdvisor skillsAdvisor(SkillsAdvisor.Builder builder) {
        return builder.build();
    }

    /** A new one for each injection, so that an application's own advisors start from the same beans and properties. */
    @Bean
    @Scope("prototype")
    @ConditionalOnMissingBean
    SkillsAdvisor.Builder skillsAdvisorBuilder(
            Registry registry,
            SkillAgent.Builder agent,
            ObjectProvider<SkillAudienceResolver> resolver,
            ObjectProvider<SkillTools> tools,
            ObjectProvider<ToolCallbackResolver> toolBeans,
            ObjectProvider<ObservationRegistry> observations,
            Environment environment,
            ApplicationEventPublisher events) {
        SkillsAdvisor.Builder builder = new SkillsAdvisor.Builder(registry, agent).events(events);
        resolver.ifAvailable(builder::resolver);
        builder.observations = observations.getIfUnique(() -> ObservationRegistry.NOOP);
        tools.orderedStream().forEach(builder::tools);
        if (environment.getProperty("spring.ai.tools.resolution.fallback.enabled", Boolean.class, false)) {
            builder.resolvableTools = name -> toolBeans.stream().anyMatch(beans -> beans.resolve(name) != null);
        }
        return builder;
    }

    @Bean
    @ConditionalOnFlag(name = "skills.ai.enabled", matchIfMissing = true)
    ChatClientBuilderCustomizer skillsChatClientCustomizer(ObjectProvider<SkillsAdvisor> advisor) {
        return builder -> builder.defaultAdvisors(SkillsAdvisor.lazy(advisor::getObject));
    }

    @Bean
    static BeanPostProcessor skillsChatClientPostProcessor(
            ObjectProvider<SkillsAdvisor> advisor, Environment environment) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                // Limits that the operator has chosen hold for our tools too.
                if (bean instanceof DefaultToolCallingManager manager) {
                    boolean chosen = Binder.get(environment)
                            .bind("spring.ai.tools.limits", Bindable.mapOf(String.class, Object.class))
                            .isBound();
                    return ToolManagerProxy.around(manager, SkillsAdvisor.lazy(advisor::getObject).settings, !chosen);
                }
                return bean instanceof DefaultChatClientBuilder
                        ? DefaultViewProxy.around(bean, ChatClient.Builder.class)
                        : bean;
            }
        };
    }

    /** Tells a native image of the proxies, and of the types that are reached by name. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            Stream.of(ChatClient.class, ChatClient.Builder.class, ToolCallingManager.class)
                    .forEach(type -> {
                        hints.proxies().registerJdkProxy(type);
                        hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
                    });
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), PausedTurn.class);
            String types = """
                    chat.messages.UserMessage chat.messages.UserMessage$Builder chat.messages.AssistantMessage \
                    chat.messages.AssistantMessage$Builder chat.messages.ToolResponseMessage \
                    chat.messages.ToolResponseMessage$Builder chat.messages.part.TextPart chat.messages.part.ReasoningPart \
                    chat.messages.part.ToolResultPart chat.messages.part.OpaquePayload tool.metadata.ToolMetadata \
                    tool.metadata.DefaultToolMetadata openai.OpenAiChatOptions openai.responses.OpenAiResponsesChatOptions \
                    google.genai.GoogleGenAiChatOptions ollama.api.OllamaChatOptions ollama.api.OllamaChatOptions$Builder \
                    chat.client.advisor.MessageChatMemoryAdvisor chat.memory.MessageWindowChatMemory""";
            for (String type : StringUtils.tokenizeToStringArray(types, " ")) {
                hints.reflection()
                        .registerTypeIfPresent(
                                loader,
                                "org.springframework.ai." + type,
                                MemberCategory.INVOKE_PUBLIC_METHODS,
                                MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS,
                                MemberCategory.ACCESS_DECLARED_FIELDS);
            }
        }
    }
}
