package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillAgent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientAttributes;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.support.ToolCallbacks;

/** Requests that work without skills must work with them. */
class ProviderRulesTest extends ChatFixture {

    private final Logger log = Logger.getLogger(SkillAgent.class.getName());

    @AfterEach
    void stopListening() {
        log.setFilter(null);
    }

    private ChatClient client(Chat.Provider provider) {
        return ChatClient.builder(Chat.model(provider, model.url()), metered(), null, null)
                .defaultAdvisors(SkillsAdvisor.builder(registry)
                        .tools(SkillTools.of("pdf", new AdvisorPermissionTest.Forms()))
                        .build())
                .build();
    }

    @Test
    void optionsThatRuleToolsOutLeaveCommandsAndSaySoOnce() {
        List<String> warnings = new CopyOnWriteArrayList<>();
        log.setFilter(record -> warnings.add(record.getMessage()));
        ChatClient gemini = client(Chat.Provider.GEMINI);
        Map.of(
                        "gemini_cached_content",
                        GoogleGenAiChatOptions.builder().useCachedContent(true).cachedContentName("cachedContents/c"),
                        "gemini_json",
                        GoogleGenAiChatOptions.builder().responseMimeType("application/json"),
                        "gemini_search",
                        GoogleGenAiChatOptions.builder().googleSearchRetrieval(true))
                .forEach((reason, options) -> {
                    gemini.prompt("/pdf").options(options).call().content();
                    gemini.prompt("/pdf").options(options).stream().content().blockLast();
                    assertOnlyTheCommandWasSent(reason);
                });
        assertThat(warnings.toString()).containsOnlyOnce("beside cached content");
        gemini.prompt("/pdf")
                .advisors(a -> a.param(ChatClientAttributes.STRUCTURED_OUTPUT_NATIVE.getKey(), true)
                        .param(ChatClientAttributes.STRUCTURED_OUTPUT_SCHEMA.getKey(), "{\"type\":\"object\"}"))
                .call()
                .content();
        assertOnlyTheCommandWasSent("gemini_json");

        ChatClient openAi = client(Chat.Provider.OPENAI);
        for (var options : List.of(
                OpenAiChatOptions.builder().model("gpt-5.6"),
                OpenAiChatOptions.builder().model("gpt-5.4").reasoningEffort("low"))) {
            openAi.prompt("/pdf").options(options).call().content();
            assertOnlyTheCommandWasSent("openai_reasoning");
        }
        for (var options : List.of(
                OpenAiChatOptions.builder().model("gpt-5.4"),
                OpenAiChatOptions.builder().model("gpt-5.6").reasoningEffort("none"))) {
            openAi.prompt("Hello").options(options).call().content();
            assertThat(model.last().tools()).contains("Skill");
        }
        openAi.prompt("/pdf")
                .advisors(a -> a.param(ChatClientAttributes.TOOL_CALLING_ADVISOR_AUTO_REGISTER.getKey(), false))
                .call()
                .content();
        assertOnlyTheCommandWasSent("no_tool_loop");
    }

    @Test
    void aRefusalThatNoOptionShowsNamesOurToolsAndTheSetting() {
        Stream.<Supplier<ChatClient.ChatClientRequestSpec>>of(
                        () -> client(Chat.Provider.OPENAI)
                                .prompt("Hello")
                                .options(OpenAiChatOptions.builder().model("deployment")),
                        () -> client(Chat.Provider.OLLAMA)
                                .prompt("Hello")
                                .options(OllamaChatOptions.builder().model("plain")))
                .forEach(request -> {
                    assertThatThrownBy(() -> request.get().call().content())
                            .hasMessageContaining("skills.ai.tools=false");
                    assertThatThrownBy(() -> request.get().stream().content().blockLast())
                            .hasMessageContaining("skills.ai.tools=false");
                });
        model.refusals.clear();
        RuntimeException other = new IllegalStateException("429: this model is not supported in your region");
        assertThat(ProviderOptions.blameTools(other)).isSameAs(other);
    }

    @Test
    void ollamasWindowGrowsWithALoadedSkillUnlessTheApplicationChoseIt() {
        ChatClient ollama = client(Chat.Provider.OLLAMA);
        ollama.prompt("Hello").call().content();
        assertThat(model.last().body()).doesNotContain("num_ctx");

        Map<String, String> large = Map.of("skill", "pdf", "args", "word ".repeat(3000));
        model.calls("Skill", large);
        ollama.prompt("Fill it in").call().content();
        assertThat(model.last().body()).contains("\"num_ctx\":16384");

        model.calls("Skill", large);
        assertThatThrownBy(() -> ollama.prompt("Fill it in")
                        .options(OllamaChatOptions.builder().numCtx(2048))
                        .call()
                        .content())
                .hasMessageContaining("Raise num-ctx");
    }

    /** Like Spring AI's tool search, it offers and runs only the tools that the model has found, which here is none. */
    private static class Hiding extends ToolCallingAdvisor {

        Hiding() {
            super(
                    ToolCallingManager.builder().build(),
                    response -> response != null && response.hasToolCalls(),
                    DEFAULT_ORDER,
                    true);
        }

        private static ChatClientRequest hide(ChatClientRequest request) {
            ToolCallingChatOptions options =
                    (ToolCallingChatOptions) request.prompt().getOptions();
            ChatOptions hidden = options.mutate()
                    .toolCallbacks(List.of(ToolCallbacks.from(new AdvisorRequestTest.Shell())))
                    .build();
            return request.mutate()
                    .prompt(request.prompt().mutate().chatOptions(hidden).build())
                    .build();
        }

        @Override
        protected ChatClientRequest doBeforeCall(ChatClientRequest request, CallAdvisorChain chain) {
            return hide(request);
        }

        @Override
        protected ChatClientRequest doBeforeStream(ChatClientRequest request, StreamAdvisorChain chain) {
            return hide(request);
        }
    }

    private static final class ToolSearchStandIn extends Hiding {}

    @ParameterizedTest
    @EnumSource(names = {"OPENAI", "ANTHROPIC", "GEMINI", "OLLAMA"})
    void aToolLoopThatHidesToolsStillRunsOurs(Chat.Provider provider) {
        for (Hiding loop : List.of(new Hiding(), new ToolSearchStandIn())) {
            for (boolean stream : List.of(false, true)) {
                model.calls("Skill", Map.of("skill", "pdf"))
                        .callsTogether("Bash", Map.of("command", "ls"), "submit", Map.of("form", "a"));
                ChatClient.ChatClientRequestSpec request =
                        client(provider).prompt("Fill it in").advisors(loop);
                assertThat(
                                stream
                                        ? String.join(
                                                "", request.stream().content().toIterable())
                                        : request.call().content())
                        .endsWith(ScriptedModel.ANSWER);
                assertThat(String.join("\n", model.last().results())).contains("PDF-STEPS", "ran ls", "submitted");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {SkillsAdvisor.ORDER + 10, 0})
    void optionsThatAnAdvisorGivesEveryRequestNeverHoldOneTenantsTools(int beforeOrInsideTheLoop) {
        OpenAiChatOptions shared = OpenAiChatOptions.builder().model("m").build();
        Rewrite router = new Rewrite(
                beforeOrInsideTheLoop,
                request -> new ChatClientRequest(
                        new Prompt(request.prompt().getInstructions(), shared), request.context()));
        ChatClient client = client(Chat.Provider.OPENAI);
        registry.setState("git:commit", SkillState.ACTIVE, StateScope.tenant("acme"));

        for (String tenant : List.of("acme", "globex")) {
            model.calls("Skill", Map.of("skill", "git:commit"));
            client.prompt("Commit it")
                    .advisors(router)
                    .advisors(a -> a.param(SkillsAdvisor.TENANT, tenant))
                    .call()
                    .content();
        }
        assertThat(model.sent.get(1).result()).contains("COMMIT-STEPS");
        assertThat(model.last().result()).doesNotContain("COMMIT-STEPS", "already loaded");
        assertThat(shared.getToolCallbacks()).isNullOrEmpty();
    }

    /** Has the name and the role of the class in Spring AI 2.0's client for Bedrock. */
    private static final class BedrockAssistantMessage extends AssistantMessage {
        BedrockAssistantMessage() {
            super("An answer");
        }
    }

    @Test
    void bedrocksReplyLosesItsThinkingOnlyOnceThatIsStale() {
        assumeFalse(MessageParts.PRESENT);
        AssistantMessage reply = new BedrockAssistantMessage();
        assertThat(ClaudeThinking.replay(reply, true)).containsSame(reply);
        assertThat(ClaudeThinking.replay(reply, false)).get().isExactlyInstanceOf(AssistantMessage.class);
    }
}
