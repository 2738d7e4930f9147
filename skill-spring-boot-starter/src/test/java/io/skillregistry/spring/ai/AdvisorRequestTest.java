package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.agent.SkillUsage;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.tool.annotation.Tool;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** What the advisor does with one request, where the provider makes no difference or only one provider matters. */
class AdvisorRequestTest extends ChatFixture {

    private final ChatMemory memory = MessageWindowChatMemory.builder().build();

    private ChatClient client(Chat.Provider provider) {
        return ChatClient.builder(Chat.model(provider, model.url()))
                .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                .defaultAdvisors(a -> a.param(ChatMemory.CONVERSATION_ID, "c"))
                .build();
    }

    private ChatClient.ChatClientRequestSpec remembered(ChatClient client, String text) {
        return client.prompt(text)
                .advisors(MessageChatMemoryAdvisor.builder(memory).build());
    }

    @Test
    void aModelThatRefusesToolsWorksWithoutThem() {
        ChatClient plain = client(Chat.Provider.OLLAMA)
                .mutate()
                .defaultOptions(OllamaChatOptions.builder().model("plain"))
                .build();
        assertThatThrownBy(() -> plain.prompt("Fill it in").call().content())
                .hasStackTraceContaining("does not support tools");
        model.refusals.clear();

        plain.prompt("Fill it in")
                .advisors(a -> a.param(SkillsAdvisor.LOAD, "pdf").param(SkillsAdvisor.TOOLS, false))
                .call()
                .content();
        assertThat(model.last().user()).contains("PDF-STEPS");
    }

    @Test
    void claudesThinkingReachesTheCallerAndStaysOutOfMemory() {
        ChatClient chat = client(Chat.Provider.ANTHROPIC)
                .mutate()
                .defaultAdvisors(MessageChatMemoryAdvisor.builder(memory).build())
                .build();
        String question = "/commit";

        ChatClientResponse response = chat.prompt(question).call().chatClientResponse();
        SkillUsage usage = SkillsAdvisor.usage(response).orElseThrow();

        assertThat(usage.skills()).extracting(SkillUsage.Use::name).containsExactly("git:commit");
        assertThat(response.chatResponse().getResults())
                .extracting(result -> result.getOutput().getText())
                .isEqualTo(
                        MessageParts.PRESENT
                                ? List.of(ScriptedModel.ANSWER)
                                : List.of(ScriptedModel.ANSWER, "THOUGHT"));
        assertThat(response.chatResponse().getResults().toString()).contains("THOUGHT");
        assertThat(memory.get("c")).extracting(Message::getText).containsExactly(question, ScriptedModel.ANSWER);
    }

    @Test
    void aRequestWithTheIdButNoMemoryDoesNotEndTheConversation() {
        ChatClient client = client(Chat.Provider.OPENAI);
        remembered(client, "/commit").call().content();
        client.prompt("Give this chat a title").call().content();
        assertThat(model.last().count("COMMIT-STEPS")).isZero();

        remembered(client, "Go on").call().content();
        assertThat(model.last().count("COMMIT-STEPS")).isOne();
    }

    static final class Shell {
        @Tool(name = "Bash", description = "Runs a command.")
        String run(String command) {
            return "ran " + command;
        }
    }

    @Test
    void theApplicationsOwnBashRunsAndTheModelLearnsTheSkillsFolder() {
        model.calls("Skill", Map.of("skill", "pdf")).calls("Bash", Map.of("command", "ls"));
        client(Chat.Provider.OPENAI)
                .prompt("Fill it in")
                .tools(new Shell())
                .call()
                .content();

        assertThat(model.last().results().get(0))
                .contains(registry.require("pdf").directory().orElseThrow().toString());
        assertThat(model.last().result()).contains("ran ls");
    }

    @Test
    void aCancelledStreamLetsGoOfTheVersionThatItPinned() {
        Map<String, String> files = new HashMap<>(Map.of("a/SKILL.md", "First."));
        registry.close();
        registry = Registry.builder()
                .inMemory()
                .projectDir(dir)
                .userHome(dir)
                .addSource(SkillSource.of(SkillScope.BUNDLED, files))
                .build();
        Path first = registry.require("a").directory().orElseThrow();
        ChatModel silent = new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return Flux.never();
            }
        };
        Disposable stream =
                ChatClient.create(silent)
                        .prompt("/a")
                        .advisors(SkillsAdvisor.builder(registry).build())
                        .stream()
                        .content()
                        .subscribe();

        for (int i = 0; i < 3; i++) {
            files.put("a/SKILL.md", "Edit " + i);
            registry.reload();
            assertThat(registry.require("a").directory()).isPresent();
        }
        assertThat(first).exists();
        stream.dispose();
        await().untilAsserted(() -> assertThat(first).doesNotExist());
    }
}
