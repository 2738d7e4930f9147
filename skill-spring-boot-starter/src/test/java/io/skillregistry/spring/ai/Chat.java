package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.genai.Client;
import com.google.genai.types.HttpOptions;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.anthropic.AnthropicStreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.agent.Placement;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.google.genai.GoogleGenAiChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.Ordered;

/** One conversation through a real client, in Spring AI or LangChain4j. The tool "submit" is tied to "pd*". */
final class Chat {

    /** LangChain4j's memory is always inside the tool loop. */
    record Way(Provider provider, boolean stream, boolean memoryInsideLoop) {}

    enum Provider {
        OPENAI,
        ANTHROPIC,
        GEMINI,
        OLLAMA,
        LANGCHAIN4J_OPENAI,
        LANGCHAIN4J_ANTHROPIC;

        boolean isLangChain4j() {
            return name().startsWith("LANGCHAIN4J");
        }
    }

    interface Assistant {
        Result<String> call(@MemoryId String id, @UserMessage String text, InvocationParameters parameters);

        TokenStream stream(@MemoryId String id, @UserMessage String text, InvocationParameters parameters);
    }

    final class Forms {
        @Tool(description = "Submits a form.")
        String submit(String form, ToolContext context) {
            return submitted(form, context.getContext());
        }

        @dev.langchain4j.agent.tool.Tool(name = "submit", value = "Submits a form.")
        String submit(String form, InvocationParameters parameters) {
            return submitted(form, parameters.asMap());
        }

        private String submitted(String form, Map<String, Object> context) {
            submitted.add(form + " by " + ((Skill) context.get(SkillTools.SKILL)).fullName() + " for "
                    + context.get(SkillsAdvisor.TENANT));
            return "submitted";
        }
    }

    static final String SYSTEM = "Be brief.";

    final List<String> submitted = new CopyOnWriteArrayList<>();
    final List<SkillInvokedEvent> events = new CopyOnWriteArrayList<>();

    private final Way way;
    private ChatClient client;
    private Assistant assistant;
    private Runnable dropToolCall;

    Chat(Way way, String url, Registry registry, Placement placement, ObservationRegistry observations) {
        this(way, url, registry, agent -> agent.placement(placement), observations);
    }

    Chat(
            Way way,
            String url,
            Registry registry,
            Consumer<SkillAgent.Builder> settings,
            ObservationRegistry observations) {
        this.way = way;
        ApplicationEventPublisher publisher = event -> events.add((SkillInvokedEvent) event);
        if (way.provider().isLangChain4j()) {
            MessageWindowChatMemory window = MessageWindowChatMemory.withMaxMessages(100);
            dropToolCall = () -> window.set(window.messages().stream()
                    .filter(message -> !(message instanceof AiMessage reply && reply.hasToolExecutionRequests()))
                    .toList());
            AiServices<Assistant> service = SkillsAiServices.builder(registry)
                    .agent(settings)
                    .tools("pd*", new Forms())
                    .events(publisher)
                    .observations(observations)
                    .build()
                    .service(Assistant.class);
            assistant = withModel(service, url)
                    .systemMessage(SYSTEM)
                    .chatMemoryProvider(id -> window)
                    .build();
            return;
        }
        ChatMemory memory = org.springframework.ai.chat.memory.MessageWindowChatMemory.builder()
                .maxMessages(100)
                .build();
        dropToolCall = () -> {
            var kept = memory.get("c").stream()
                    .filter(message -> !(message instanceof AssistantMessage reply && reply.hasToolCalls()))
                    .toList();
            memory.clear("c");
            memory.add("c", kept);
        };
        client = ChatClient.builder(model(way.provider(), url), observations, null, null)
                .defaultSystem(SYSTEM)
                .defaultAdvisors(
                        SkillsAdvisor.builder(registry)
                                .agent(settings)
                                .tools(SkillTools.of("pd*", new Forms()))
                                .events(publisher)
                                .build(),
                        MessageChatMemoryAdvisor.builder(memory)
                                .order(Ordered.HIGHEST_PRECEDENCE + (way.memoryInsideLoop() ? 400 : 200))
                                .build())
                .build();
    }

    static ChatModel model(Provider provider, String url) {
        return switch (provider) {
            case ANTHROPIC ->
                AnthropicChatModel.builder().options(claude(url).build()).build();
            case GEMINI ->
                GoogleGenAiChatModel.builder()
                        .genAiClient(Client.builder()
                                .apiKey("test")
                                .vertexAI(false)
                                .httpOptions(HttpOptions.builder().baseUrl(url).build())
                                .build())
                        .options(GoogleGenAiChatOptions.builder()
                                .model("gemini-3")
                                .build())
                        .build();
            case OLLAMA ->
                OllamaChatModel.builder()
                        .ollamaApi(OllamaApi.builder().baseUrl(url).build())
                        .options(OllamaChatOptions.builder().model("m").build())
                        .build();
            default ->
                OpenAiChatModel.builder()
                        .options(OpenAiChatOptions.builder()
                                .baseUrl(url)
                                .apiKey("test")
                                .model("m")
                                .maxRetries(0)
                                .build())
                        .build();
        };
    }

    static AnthropicChatOptions.Builder claude(String url) {
        return AnthropicChatOptions.builder()
                .baseUrl(url)
                .apiKey("test")
                .maxRetries(0)
                .thinkingAdaptive();
    }

    private AiServices<Assistant> withModel(AiServices<Assistant> service, String url) {
        if (way.provider() == Provider.LANGCHAIN4J_OPENAI) {
            return way.stream()
                    ? service.streamingChatModel(OpenAiStreamingChatModel.builder()
                            .baseUrl(url)
                            .modelName("m")
                            .build())
                    : service.chatModel(dev.langchain4j.model.openai.OpenAiChatModel.builder()
                            .baseUrl(url)
                            .modelName("m")
                            .maxRetries(0)
                            .build());
        }
        return way.stream()
                ? service.streamingChatModel(AnthropicStreamingChatModel.builder()
                        .baseUrl(url)
                        .apiKey("test")
                        .modelName("m")
                        .thinkingType("adaptive")
                        .returnThinking(true)
                        .build())
                : service.chatModel(dev.langchain4j.model.anthropic.AnthropicChatModel.builder()
                        .baseUrl(url)
                        .apiKey("test")
                        .modelName("m")
                        .thinkingType("adaptive")
                        .returnThinking(true)
                        .maxRetries(0)
                        .build());
    }

    /** Takes tool calls out of the memory, since providers refuse one that a failure left without its result. */
    void forgetUnansweredCall() {
        dropToolCall.run();
    }

    /** Sends a message, checks that the answer arrives, and returns the usage. */
    Optional<SkillUsage> say(String text, Map<String, Object> parameters) {
        if (assistant != null) {
            InvocationParameters given = new InvocationParameters(parameters);
            if (!way.stream()) {
                Result<String> result = assistant.call("c", text, given);
                assertThat(result.content()).isEqualTo(ScriptedModel.ANSWER);
                return SkillsAiServices.usage(result);
            }
            CompletableFuture<String> answer = new CompletableFuture<>();
            assistant.stream("c", text, given)
                    .onCompleteResponse(
                            response -> answer.complete(response.aiMessage().text()))
                    .onError(answer::completeExceptionally)
                    .start();
            assertThat(answer.orTimeout(30, TimeUnit.SECONDS).join()).isEqualTo(ScriptedModel.ANSWER);
            return SkillsAiServices.usage(given);
        }
        ChatClient.ChatClientRequestSpec request =
                client.prompt().user(text).advisors(a -> a.params(parameters).param(ChatMemory.CONVERSATION_ID, "c"));
        List<ChatClientResponse> responses = way.stream()
                ? request.stream().chatClientResponse().collectList().block()
                : List.of(request.call().chatClientResponse());
        assertThat(responses.stream()
                        .flatMap(response -> response.chatResponse().getResults().stream())
                        .map(result -> result.getOutput().getText()))
                .contains(ScriptedModel.ANSWER);
        return SkillsAdvisor.usage(responses.get(responses.size() - 1));
    }
}
