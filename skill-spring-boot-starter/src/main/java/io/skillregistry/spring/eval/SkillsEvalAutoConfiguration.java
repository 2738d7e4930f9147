package io.skillregistry.spring.eval;

import io.micrometer.observation.ObservationPredicate;
import io.skillregistry.Registry;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.eval.Evaluation;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.langchain4j.LangChain4jModelClient;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillsAdvisor;
import io.skillregistry.spring.ai.SpringAiModelClient;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.core.annotation.Order;

/**
 * Makes the {@link SkillEvaluator} bean when it is first asked for. It has the application's {@link ModelClient} bean,
 * or else its Spring AI or LangChain4j model, and the tied tools and the shell that its chats have.
 */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@EnableConfigurationProperties(SkillsEvalProperties.class)
public final class SkillsEvalAutoConfiguration {

    /** What one library has to give. Each may be null. Several models with no primary one throw, and are never taken for none. */
    record Library(Supplier<@Nullable ModelClient> model, Supplier<@Nullable SkillAgent> agent) {}

    SkillsEvalAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    SkillEvaluator skillEvaluator(SkillEvaluator.Builder builder) {
        return builder.build();
    }

    /** A new one for each injection, so that an application's own evaluator starts from the same beans and properties. */
    @Bean
    @Scope("prototype")
    @ConditionalOnMissingBean
    SkillEvaluator.Builder skillEvaluatorBuilder(
            Registry registry,
            SkillsEvalProperties properties,
            ObjectProvider<ModelClient> ownModel,
            ObjectProvider<Library> libraries,
            ObjectProvider<SkillShell> shell) {
        ModelClient model = properties.useModel() ? ownModel.getIfAvailable() : null;
        SkillAgent agent = null;
        // The agent is that of the library which has the model, or else the first that there is.
        for (Library library : libraries.orderedStream().toList()) {
            ModelClient found =
                    model == null && properties.useModel() ? library.model().get() : null;
            model = found != null ? found : model;
            agent = found != null || agent == null ? library.agent().get() : agent;
        }
        if (agent == null) {
            SkillAgent.Builder plain = SkillAgent.builder(registry);
            shell.ifAvailable(plain::shell);
            agent = plain.build();
        }
        return SkillEvaluator.builder(registry)
                .model(model)
                .agent(agent)
                .system(properties.system())
                .runs(properties.runs())
                .callsPerRun(properties.callsPerRun())
                .maxCalls(properties.maxCalls())
                .maxTokens(properties.maxTokens())
                .runTimeout(properties.runTimeout())
                .timeout(properties.timeout());
    }

    /** Keeps an evaluation's calls out of the model's meters and traces. Its report has the tokens. */
    @Bean
    static ObservationPredicate skillsEvalObservationPredicate() {
        return (name, context) -> !Evaluation.isCallingModel();
    }

    @Bean
    @Lazy
    VersionEvaluations skillVersionEvaluations(ObjectProvider<SkillEvaluator> evaluator) {
        return new VersionEvaluations(evaluator::getObject);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.ai.chat.client.ChatClient")
    static class SpringAi {

        @Bean
        @Lazy
        @Order(1)
        Library skillsSpringAiLibrary(ObjectProvider<ChatModel> model, ObjectProvider<SkillsAdvisor> advisor) {
            return new Library(
                    () -> Optional.ofNullable(model.getIfAvailable())
                            .map(SpringAiModelClient::new)
                            .orElse(null),
                    () -> Optional.ofNullable(advisor.getIfAvailable())
                            .map(SkillsAdvisor::agent)
                            .orElse(null));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"dev.langchain4j.service.AiServices", "dev.langchain4j.internal.CurrentInvocation"})
    static class LangChain4j {

        @Bean
        @Lazy
        @Order(2)
        Library skillsLangChain4jLibrary(
                ObjectProvider<dev.langchain4j.model.chat.ChatModel> model, ObjectProvider<SkillsAiServices> services) {
            return new Library(
                    () -> Optional.ofNullable(model.getIfAvailable())
                            .map(LangChain4jModelClient::new)
                            .orElse(null),
                    () -> Optional.ofNullable(services.getIfAvailable())
                            .map(SkillsAiServices::agent)
                            .orElse(null));
        }
    }
}
