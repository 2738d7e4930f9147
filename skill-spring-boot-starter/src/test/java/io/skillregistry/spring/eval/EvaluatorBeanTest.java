package io.skillregistry.spring.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.eval.EvalReport;
import io.skillregistry.eval.Evaluation;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillStateChangedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillTools;
import io.skillregistry.spring.ai.SkillsAiAutoConfiguration;
import io.skillregistry.spring.ai.SpringAiModelClient;
import io.skillregistry.spring.langchain4j.SkillsLangChain4jAutoConfiguration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class EvaluatorBeanTest {

    @TempDir
    Path dir;

    private final List<Object> sideEffects = new CopyOnWriteArrayList<>();
    private final List<Prompt> prompts = new CopyOnWriteArrayList<>();

    /** Loads pdf, submits a form, and answers with the tool's result. */
    private final ChatModel model = prompt -> {
        prompts.add(prompt);
        int size = prompt.getInstructions().size();
        AssistantMessage reply = size > 3
                ? new AssistantMessage(
                        ((ToolResponseMessage) prompt.getInstructions().get(size - 1))
                                .getResponses()
                                .get(0)
                                .responseData())
                : AssistantMessage.builder()
                        .toolCalls(List.of(
                                size == 1
                                        ? new ToolCall("1", "function", "Skill", "{\"skill\": \"pdf\"}")
                                        : new ToolCall("2", "function", "submit", "{}")))
                        .build();
        return new ChatResponse(List.of(new Generation(reply)));
    };

    final class Forms {
        @Tool(description = "Submits a form.")
        String submit() {
            sideEffects.add("submitted");
            return "Submitted.";
        }
    }

    private ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsAiAutoConfiguration.class,
                        SkillsLangChain4jAutoConfiguration.class,
                        SkillsEvalAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir, "skills.eval.runs=2")
                .withInitializer(context -> context.addApplicationListener(event -> {
                    if (event instanceof SkillInvokedEvent || event instanceof SkillStateChangedEvent) {
                        sideEffects.add(event);
                    }
                }))
                .withBean(SkillTools.class, () -> SkillTools.of("pdf", new Forms()))
                .withBean(
                        SkillSource.class,
                        () -> SkillSource.of(
                                SkillScope.PROJECT,
                                Map.of(
                                        "pdf/SKILL.md", "---\ndescription: Fills forms.\n---\nSubmit it.",
                                        "pdf/evals/evals.json", """
                                [{"prompt": "Fill it in", "assertions": [{"type": "contains", "phrase": "was not run"}]}]""")));
    }

    @Test
    void theBeanHasTheApplicationsModelAndTiedToolsAndLeavesNoTrace() {
        application().withBean(ChatModel.class, () -> model).run(context -> {
            SkillEvaluator evaluator = context.getBean(SkillEvaluator.class);
            evaluator.evaluate("pdf").verify();
            assertThat(prompts).hasSize(2 * 2 * 3);
            assertThat(sideEffects).isEmpty();
        });
    }

    @Test
    void anApplicationsOwnEvaluatorStartsFromTheInjectedBuilder() {
        application()
                .withBean(ChatModel.class, () -> model)
                .withUserConfiguration(OwnEvaluator.class)
                .run(context -> {
                    SkillEvaluator evaluator = context.getBean(SkillEvaluator.class);
                    Evaluation evaluation = evaluator.forTenant("acme").prepare("pdf");
                    long calls = evaluation.progress().maxCalls();
                    CompletableFuture<EvalReport> report = evaluation.start();
                    assertThat(calls).isEqualTo(80);
                    assertThat(report.join().cases().get(0).runs())
                            .extracting(EvalReport.Run::output)
                            .containsExactly("Form 17 was accepted.", "Form 17 was accepted.");
                });
    }

    static class OwnEvaluator {
        @Bean
        SkillEvaluator evaluator(SkillEvaluator.Builder builder) {
            return builder.standIn("submit", arguments -> "Form 17 was accepted.")
                    .build();
        }
    }

    @Test
    void theModelCanBeLeftOut() {
        application()
                .withBean(ChatModel.class, () -> model)
                .withPropertyValues("skills.eval.use-model=false")
                .run(context -> {
                    assertThat(context.getBean(SkillEvaluator.class)
                                    .evaluate("pdf")
                                    .passed())
                            .isTrue();
                    SkillEvaluator.builder(context.getBean(Registry.class))
                            .build()
                            .evaluate("pdf")
                            .verify();
                    assertThat(prompts).isEmpty();
                });
    }

    @Test
    void severalModelsDoNotFailTheStartAndAreNotTakenForNone() {
        application()
                .withBean("a", ChatModel.class, () -> model)
                .withBean("b", ChatModel.class, () -> model)
                .run(context -> {
                    assertThat(context).hasNotFailed();
                    assertThatThrownBy(() -> context.getBean(SkillEvaluator.class))
                            .hasRootCauseInstanceOf(NoUniqueBeanDefinitionException.class);
                });
    }

    @Test
    void aLangChain4jModelIsFoundToo() {
        var other = new dev.langchain4j.model.chat.ChatModel() {
            @Override
            public dev.langchain4j.model.chat.response.ChatResponse doChat(ChatRequest request) {
                return dev.langchain4j.model.chat.response.ChatResponse.builder()
                        .aiMessage(AiMessage.from("No."))
                        .build();
            }
        };
        application()
                .withBean(dev.langchain4j.model.chat.ChatModel.class, () -> other)
                .run(context -> assertThatThrownBy(
                                context.getBean(SkillEvaluator.class).evaluate("pdf")::verify)
                        .hasMessageContaining("not loaded in 2 of 2 runs"));
    }

    @Test
    void theModelsObservationsAreLeftOutForAnEvaluationAlone() {
        application()
                .withConfiguration(
                        AutoConfigurations.of(ObservationAutoConfiguration.class, MetricsAutoConfiguration.class))
                .withBean(SimpleMeterRegistry.class)
                .run(context -> {
                    ChatModel observed = prompt -> Observation.createNotStarted(
                                    "gen_ai.client.operation", context.getBean(ObservationRegistry.class))
                            .observe(() -> model.call(prompt));

                    context.getBean(SkillEvaluator.Builder.class)
                            .model(new SpringAiModelClient(observed))
                            .build()
                            .evaluate("pdf")
                            .verify();
                    observed.call("A chat");

                    assertThat(context.getBean(SimpleMeterRegistry.class)
                                    .timer("gen_ai.client.operation", "error", "none")
                                    .count())
                            .isOne();
                });
    }

    @Test
    void aModelThatIsNoBeanStillGetsTheTiedTools() {
        application()
                .run(context -> context.getBean(SkillEvaluator.Builder.class)
                        .model(new SpringAiModelClient(model))
                        .build()
                        .evaluate("pdf")
                        .verify());
    }
}
