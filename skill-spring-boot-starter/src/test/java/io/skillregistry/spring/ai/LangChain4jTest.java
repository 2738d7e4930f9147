package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailRequest;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.tool.search.simple.SimpleToolSearchStrategy;
import io.skillregistry.Registry;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import io.skillregistry.spring.langchain4j.SkillsLangChain4jAutoConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;

/** What is particular to LangChain4j. Its conversations are in {@link EveryProviderTest}. */
class LangChain4jTest extends ChatFixture {

    interface Assistant {
        Result<String> chat(@MemoryId String id, @UserMessage String message, InvocationParameters parameters);
    }

    interface Simple {
        String chat(String message);

        CompletableFuture<String> later(String message);

        TokenStream stream(String message);

        Flow.Publisher<String> publish(String message);
    }

    static final class Forms {
        @Tool("Submits a form.")
        String submit(String form) {
            return "submitted " + form;
        }
    }

    static final class Application {
        @Bean
        Assistant assistant(SkillsAiServices skills, ChatModel model) {
            return skills.service(Assistant.class)
                    .chatModel(model)
                    .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(50))
                    .build();
        }
    }

    static final class Tying {
        @Bean
        SkillsAiServices skills(SkillsAiServices.Builder builder, Forms forms) {
            return builder.tools("pdf", forms).build();
        }
    }

    private ChatModel openAi() {
        return OpenAiChatModel.builder()
                .baseUrl(model.url())
                .modelName("m")
                .maxRetries(0)
                .build();
    }

    private StreamingChatModel streamingOpenAi() {
        return OpenAiStreamingChatModel.builder()
                .baseUrl(model.url())
                .modelName("m")
                .build();
    }

    private static void await(TokenStream stream) {
        CompletableFuture<Object> end = new CompletableFuture<>();
        stream.onCompleteResponse(end::complete)
                .onError(end::completeExceptionally)
                .start();
        end.orTimeout(30, TimeUnit.SECONDS).join();
    }

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsLangChain4jAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir)
                .withBean(Registry.class, () -> registry);
    }

    private AiServices<Simple> simple(SkillsAiServices skills) {
        return skills.service(Simple.class).chatModel(openAi()).streamingChatModel(streamingOpenAi());
    }

    @Test
    void theBeanServesAnAiServiceWithThePropertiesTenantsAndEvents() {
        registry.setState("pdf", SkillState.DISABLE, StateScope.tenant("globex"));
        List<SkillInvokedEvent> events = new ArrayList<>();
        runner().withPropertyValues("skills.ai.placement=system")
                .withBean(ChatModel.class, this::openAi)
                .withBean(Forms.class)
                .withUserConfiguration(Application.class, Tying.class)
                .withInitializer(starting -> starting.addApplicationListener(event -> {
                    if (event instanceof SkillInvokedEvent invoked) {
                        events.add(invoked);
                    }
                }))
                .run(context -> {
                    Assistant assistant = context.getBean(Assistant.class);
                    model.calls("Skill", Map.of("skill", "pdf")).calls("submit", Map.of("form", "a"));

                    InvocationParameters parameters = InvocationParameters.from(SkillsAiServices.TENANT, "acme");
                    Result<String> result = assistant.chat("conversation-1", "Fill in the form", parameters);
                    SkillUsage usage = SkillsAiServices.usage(result).orElseThrow();

                    assertThat(usage.skills()).extracting(SkillUsage.Use::name).containsExactly("pdf");
                    assertThat(model.last().system()).contains("- pdf: Fills");
                    assertThat(model.last().result()).isEqualTo("submitted a");
                    assertThat(events)
                            .singleElement()
                            .satisfies(event -> assertThat(event.getTenant()).contains("acme"));

                    assistant.chat("other", "/pdf", InvocationParameters.from(SkillsAiServices.TENANT, "globex"));
                    assertThat(model.last().body()).doesNotContain("PDF-", "\"tools\"");
                });
    }

    @Test
    void withoutLangChain4jThereIsNoBean() {
        runner().withClassLoader(new FilteredClassLoader("dev.langchain4j"))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean("skillsAiServices"));
    }

    static final class OwnSkillTool {
        @Tool(name = "Skill", value = "The application's own.")
        String skill(String skill) {
            return "OWN";
        }
    }

    @Test
    void theApplicationsOwnTransformerStrategyAndToolsStillWork() {
        Simple service = simple(SkillsAiServices.builder(registry).build())
                .tools(new OwnSkillTool())
                .chatRequestTransformer(request -> request.toBuilder()
                        .parameters(request.parameters()
                                .overrideWith(ChatRequestParameters.builder()
                                        .temperature(0.25)
                                        .build()))
                        .build())
                .hallucinatedToolNameStrategy(call -> ToolExecutionResultMessage.from(call, "UNKNOWN"))
                .build();
        model.calls("Skill", Map.of("skill", "pdf")).calls("launch_rocket", Map.of());
        service.chat("Go");

        assertThat(model.last().results()).containsExactly("OWN", "UNKNOWN");
        assertThat(model.last().body()).contains("0.25", "skills-directory");
    }

    @Test
    void aMethodThatReturnsAFutureIsServedToo() {
        model.calls("Skill", Map.of("skill", "pdf")).calls("submit", Map.of("form", "a"));
        simple(SkillsAiServices.builder(registry).tools("pdf", new Forms()).build())
                .build()
                .later("Go")
                .join();

        assertThat(model.last().results()).containsExactly(registry.skillInvocationPrompt("pdf"), "submitted a");
    }

    @Test
    void aMethodThatReturnsAPublisherIsServedToo() {
        model.calls("Skill", Map.of("skill", "pdf"));
        Simple service = simple(SkillsAiServices.builder(registry).build()).build();

        assertThat(JdkFlowAdapter.flowPublisherToFlux(service.publish("Go")).blockLast(Duration.ofSeconds(30)))
                .isNotNull();
        assertThat(model.last().results()).containsExactly(registry.skillInvocationPrompt("pdf"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"value", "future", "stream"})
    void aGuardrailsRetryHasTheCommandAndNothingOfASkillThatIsOff(String returned) {
        AtomicBoolean objects = new AtomicBoolean();
        Simple service = simple(SkillsAiServices.builder(registry).build())
                .chatMemory(MessageWindowChatMemory.withMaxMessages(20))
                .outputGuardrails(new OutputGuardrail() {
                    @Override
                    public OutputGuardrailResult validate(AiMessage reply) {
                        return objects.getAndSet(false) ? reprompt("Too long", "Shorter, please") : success();
                    }

                    @Override
                    public CompletableFuture<OutputGuardrailResult> validateAsync(OutputGuardrailRequest request) {
                        return CompletableFuture.completedFuture(validate(request));
                    }
                })
                .build();
        model.calls("Skill", Map.of("skill", "pdf"));
        service.chat("Fill it in");
        set("pdf", SkillState.DISABLE);

        objects.set(true);
        switch (returned) {
            case "value" -> service.chat("/commit it");
            case "future" -> service.later("/commit it").join();
            default -> await(service.stream("/commit it"));
        }

        assertThat(model.last().user()).startsWith("Shorter, please");
        assertThat(model.last().body()).contains("COMMIT-STEPS [it]").doesNotContain("PDF-");
    }

    @ParameterizedTest
    @ValueSource(strings = {"value", "future", "stream", "publisher"})
    void aSkillIsCarriedOverOnlyIfTheModelAnswered(String returned) {
        Simple service = simple(SkillsAiServices.builder(registry).build())
                .chatMemory(MessageWindowChatMemory.withMaxMessages(20))
                .build();
        Consumer<String> say = text -> {
            switch (returned) {
                case "value" -> service.chat(text);
                case "future" -> service.later(text).join();
                case "stream" -> await(service.stream(text));
                default ->
                    JdkFlowAdapter.flowPublisherToFlux(service.publish(text)).blockLast(Duration.ofSeconds(30));
            }
        };
        say.accept("/pdf kept");
        model.saysNothing();
        say.accept("/commit lost");

        say.accept("Go on");
        assertThat(model.last().body()).contains("File: [kept]").doesNotContain("COMMIT-STEPS");
    }

    @Test
    void aStreamThatIsStartedAgainIsRefusedBeforeAnythingIsSent() {
        TokenStream stream = simple(SkillsAiServices.builder(registry).build()).build().stream("Go");
        await(stream);

        assertThatThrownBy(stream::start).hasMessageContaining("can be started only once");
        assertThat(model.sent).hasSize(1);
    }

    static final class OwnForms {
        @Tool("The application's own.")
        String submit(String form) {
            return "OWN";
        }
    }

    @Test
    void theServicesOwnToolTakesThePlaceOfATiedOneWithItsName() {
        model.calls("submit", Map.of("form", "a"));
        simple(SkillsAiServices.builder(registry).tools("pdf", new Forms()).build())
                .tools(new OwnForms())
                .build()
                .chat("/pdf");

        assertThat(model.last().tools()).containsOnlyOnce("submit");
        assertThat(model.last().result()).isEqualTo("OWN");
    }

    @Test
    void thePropertyTurnsToolsOffUnlessACallTurnsThemOn() {
        runner().withPropertyValues("skills.ai.tools=false")
                .withBean(ChatModel.class, this::openAi)
                .withUserConfiguration(Application.class)
                .run(context -> {
                    Assistant assistant = context.getBean(Assistant.class);
                    assistant.chat("c", "Go", new InvocationParameters());
                    assertThat(model.last().tools()).isEmpty();
                    assistant.chat("c", "Go", InvocationParameters.from(SkillsAiServices.TOOLS, true));
                    assertThat(model.last().tools()).contains("Skill");
                });
    }

    @Test
    void servicesWithOneMemoryEachDoNotShareTheirLoadedSkills() {
        SkillsAiServices skills = SkillsAiServices.builder(registry).build();
        Simple one = simple(skills)
                .chatMemory(MessageWindowChatMemory.withMaxMessages(9))
                .build();
        Simple two = simple(skills)
                .chatMemory(MessageWindowChatMemory.withMaxMessages(9))
                .build();
        two.chat("Hello");
        one.chat("/commit PRIVATE");

        two.chat("Go on");
        assertThat(model.last().body()).doesNotContain("PRIVATE");
        one.chat("Go on");
        assertThat(model.last().body()).contains("COMMIT-STEPS [PRIVATE]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theStoredHistoryShowsItsOwnerToAReplicaThatHasNoRecord(boolean async) {
        MessageWindowChatMemory memory = MessageWindowChatMemory.withMaxMessages(9);
        AtomicReference<String> tenant = new AtomicReference<>("acme");
        Supplier<Consumer<String>> replica = () -> {
            Simple service = simple(SkillsAiServices.builder(registry)
                            .tenant(call -> tenant.get())
                            .build())
                    .systemMessageProvider(id -> "You work for " + tenant.get())
                    .chatMemoryProvider(id -> memory)
                    .build();
            return async ? text -> service.later(text).join() : service::chat;
        };
        replica.get().accept("ACME-SECRET");
        String stored = ChatMessageSerializer.messagesToJson(memory.messages());
        memory.set(ChatMessageDeserializer.messagesFromJson(stored));
        Consumer<String> other = replica.get();

        tenant.set("globex");
        assertThatThrownBy(() -> other.accept("INTRUDER")).hasStackTraceContaining("another tenant");

        assertThat(memory.messages()).hasSize(3).asString().doesNotContain("INTRUDER", "globex");
        tenant.set("acme");
        other.accept("Go on");
        assertThat(model.last().body()).contains("ACME-SECRET").doesNotContain(SkillsAiServices.TENANT);
    }

    @Test
    void retrievalIsNotShownAnotherTenantsHistory() {
        MessageWindowChatMemory memory = MessageWindowChatMemory.withMaxMessages(9);
        List<Object> histories = new ArrayList<>();
        Function<String, Simple> replicaFor = tenant -> simple(SkillsAiServices.builder(registry)
                        .tenant(call -> tenant)
                        .build())
                .chatMemory(memory)
                .contentRetriever(query -> {
                    histories.addAll(query.metadata().chatMemory());
                    return List.of();
                })
                .build();
        replicaFor.apply("acme").chat("ACME-SECRET");

        assertThatThrownBy(() -> replicaFor.apply("globex").chat("Hello")).hasStackTraceContaining("another tenant");

        assertThat(histories).isEmpty();
    }

    @Test
    void toolSearchNeverNamesATiedToolAndTheSkillStillGrantsIt() {
        model.calls("tool_search_tool", Map.of("terms", List.of("form")))
                .calls("Skill", Map.of("skill", "pdf"))
                .calls("submit", Map.of("form", "a"));

        simple(SkillsAiServices.builder(registry).tools("pdf", new Forms()).build())
                .toolSearchStrategy(new SimpleToolSearchStrategy())
                .build()
                .chat("Go");

        assertThat(model.sent.get(1).body()).doesNotContain("submit");
        assertThat(model.last().result()).isEqualTo("submitted a");
    }

    @Test
    void aPublisherWithNoMemoryMayBeSubscribedToAgain() {
        Flux<String> answer = JdkFlowAdapter.flowPublisherToFlux(
                simple(SkillsAiServices.builder(registry).build()).build().publish("/pdf"));

        answer.repeat(1).blockLast(Duration.ofSeconds(30));

        assertThat(model.sent).extracting(sent -> sent.count("PDF-STEPS")).containsExactly(1, 1);
    }

    @Test
    void aResolverThatKnowsNoTenantFailsTheCall() {
        Simple service = simple(
                        SkillsAiServices.builder(registry).tenant(call -> null).build())
                .build();

        assertThatThrownBy(() -> service.chat("Go")).hasMessageContaining("has no tenant");
        assertThat(model.sent).isEmpty();
    }

    @Test
    void aCallThatLoadsAnUnknownSkillLeavesNothingInTheMemory() {
        ChatMemory memory = MessageWindowChatMemory.withMaxMessages(9);
        Assistant assistant = SkillsAiServices.builder(registry)
                .build()
                .service(Assistant.class)
                .chatModel(openAi())
                .chatMemoryProvider(id -> memory)
                .build();

        assertThatThrownBy(() -> assistant.chat("c", "Go", InvocationParameters.from(SkillsAiServices.LOAD, "unknown")))
                .isInstanceOf(SkillNotFoundException.class);

        assertThat(memory.messages()).isEmpty();
    }
}
