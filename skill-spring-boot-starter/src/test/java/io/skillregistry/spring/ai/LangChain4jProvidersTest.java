package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatRequestParameters;
import dev.langchain4j.model.ollama.OllamaChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.service.UserMessage;
import io.skillregistry.SkillState;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@link ProviderRulesTest} for LangChain4j: requests that work without skills must work with them. */
class LangChain4jProvidersTest extends ChatFixture {

    interface Assistant {
        String chat(@UserMessage String message, ChatRequestParameters parameters);
    }

    private static final ChatRequestParameters NONE =
            ChatRequestParameters.builder().build();

    private Assistant assistant(ChatModel chatModel) {
        return SkillsAiServices.builder(registry)
                .tools("pdf", new LangChain4jTest.Forms())
                .observations(metered())
                .build()
                .service(Assistant.class)
                .chatModel(chatModel)
                .build();
    }

    private Assistant openAi(String name) {
        return assistant(OpenAiChatModel.builder()
                .baseUrl(model.url())
                .modelName(name)
                .maxRetries(0)
                .build());
    }

    private Assistant ollama(Integer window) {
        return assistant(OllamaChatModel.builder()
                .baseUrl(model.url())
                .modelName("m")
                .numCtx(window)
                .maxRetries(0)
                .build());
    }

    @Test
    void openAiGetsNoToolsWhileItReasonsOrIsToldToCallNone() {
        openAi("gpt-5.6").chat("/pdf", NONE);
        assertOnlyTheCommandWasSent("openai_reasoning");
        openAi("gpt-5.4")
                .chat(
                        "/pdf",
                        OpenAiChatRequestParameters.builder()
                                .reasoningEffort("low")
                                .build());
        assertOnlyTheCommandWasSent("openai_reasoning");
        openAi("m")
                .chat(
                        "/pdf",
                        ChatRequestParameters.builder()
                                .toolChoice(ToolChoice.NONE)
                                .build());
        assertOnlyTheCommandWasSent("tool_choice");

        openAi("gpt-5.6")
                .chat(
                        "/pdf",
                        OpenAiChatRequestParameters.builder()
                                .reasoningEffort("none")
                                .build());
        assertThat(model.last().tools()).contains("Skill", "submit");
    }

    @Test
    void geminiGetsNoToolsBesideCachedContentOrJson() {
        Assistant gemini = assistant(GoogleAiGeminiChatModel.builder()
                .baseUrl(model.url())
                .apiKey("test")
                .modelName("gemini-3")
                .maxRetries(0)
                .build());

        gemini.chat(
                "/pdf",
                GoogleAiGeminiChatRequestParameters.builder()
                        .cachedContentName("cachedContents/c")
                        .build());
        assertOnlyTheCommandWasSent("gemini_cached_content");
        assertThat(model.last().body()).contains("cachedContents/c");
        gemini.chat(
                "/pdf",
                ChatRequestParameters.builder()
                        .responseFormat(ResponseFormat.JSON)
                        .build());
        assertOnlyTheCommandWasSent("gemini_json");

        gemini.chat("Hello", NONE);
        assertThat(model.last().body()).contains("ReadSkillFile", "skills-directory");
    }

    @Test
    void aProvidersOwnParametersStayWhenNoToolIsLeftToOffer() {
        set("pdf", SkillState.DISABLE);

        openAi("m")
                .chat(
                        "Hello",
                        OpenAiChatRequestParameters.builder().user("USER-7").build());

        assertThat(model.last().body()).contains("USER-7").doesNotContain("submit");
    }

    @Test
    void ollamasWindowGrowsWithALoadedSkillUnlessTheApplicationChoseIt() {
        ollama(null).chat("Hello", NONE);
        assertThat(model.last().body()).doesNotContain("num_ctx");

        Map<String, String> large = Map.of("skill", "pdf", "args", "word ".repeat(3000));
        model.calls("Skill", large);
        ollama(null).chat("Fill it in", NONE);
        assertThat(model.last().body()).containsPattern("\"num_ctx\" ?: ?16384");

        model.calls("Skill", large);
        assertThatThrownBy(() -> ollama(2048).chat("Fill it in", NONE)).hasMessageContaining("Raise num-ctx");
    }
}
