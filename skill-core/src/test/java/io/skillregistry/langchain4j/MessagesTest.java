package io.skillregistry.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MessagesTest {

    interface Assistant {
        String chat(@dev.langchain4j.service.UserMessage List<Content> contents);
    }

    @TempDir
    Path dir;

    private final List<ChatRequest> sent = new ArrayList<>();
    private FinishReason finish = FinishReason.STOP;

    private void run(ModelProvider provider, Consumer<Assistant> test) {
        ChatModel model = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                sent.add(request);
                AiMessage reply = AiMessage.builder()
                        .text("Done.")
                        .thinking("Hm.")
                        .attributes(Map.of("thinking_signature", "s"))
                        .build();
                return ChatResponse.builder()
                        .aiMessage(reply)
                        .finishReason(finish)
                        .build();
            }

            @Override
            public ModelProvider provider() {
                return provider;
            }
        };
        try (Registry registry = Registry.builder()
                .inMemory()
                .projectDir(dir)
                .userHome(dir)
                .defaultState(SkillState.ACTIVE)
                .addSource(SkillSource.of(
                        SkillScope.BUNDLED, Map.of("pdf/SKILL.md", "---\ndescription: Fills.\n---\nPDF-STEPS")))
                .build()) {
            test.accept(SkillsAiServices.builder(registry)
                    .build()
                    .service(Assistant.class)
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.withMaxMessages(10))
                    .build());
        }
    }

    @Test
    void textAndImagesKeepTheirOrder() {
        List<Content> contents =
                List.of(TextContent.from("Before"), ImageContent.from("AA==", "image/png"), TextContent.from("After"));
        run(ModelProvider.OTHER, assistant -> assistant.chat(contents));

        List<Content> got = ((UserMessage) sent.get(0).messages().get(0)).contents();
        assertThat(got.subList(0, 3)).isEqualTo(contents);
        assertThat(got.get(3).toString()).contains("skills-directory");
    }

    @ParameterizedTest
    @EnumSource(names = {"AMAZON_BEDROCK", "GOOGLE_VERTEX_AI_ANTHROPIC"})
    void claudesEarlierThinkingIsLeftOutWhoeverHostsIt(ModelProvider host) {
        run(
                host,
                assistant ->
                        List.of("Hello", "Go on").forEach(text -> assistant.chat(List.of(TextContent.from(text)))));

        assertThat(sent.get(1).messages().get(1)).isEqualTo(AiMessage.from("Done."));
    }

    @Test
    void aReplyThatAFilterStopsCarriesNoSkillOver() {
        finish = FinishReason.CONTENT_FILTER;
        run(
                ModelProvider.OTHER,
                assistant -> List.of("/pdf", "Go on").forEach(text -> assistant.chat(List.of(TextContent.from(text)))));

        assertThat(sent.get(0).messages().toString()).contains("PDF-STEPS");
        assertThat(sent.get(1).messages().toString()).doesNotContain("PDF-STEPS");
    }
}
