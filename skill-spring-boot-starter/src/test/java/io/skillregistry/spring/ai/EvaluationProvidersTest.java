package io.skillregistry.spring.ai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.eval.EvalReport;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.langchain4j.LangChain4jModelClient;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An evaluation through each real client, against servers that enforce their provider's rules. */
class EvaluationProvidersTest extends ChatFixture {

    private ModelClient client(Chat.Provider provider) {
        return switch (provider) {
            case LANGCHAIN4J_OPENAI ->
                new LangChain4jModelClient(OpenAiChatModel.builder()
                        .baseUrl(model.url())
                        .modelName("m")
                        .maxRetries(0)
                        .build());
            case LANGCHAIN4J_ANTHROPIC ->
                new LangChain4jModelClient(AnthropicChatModel.builder()
                        .baseUrl(model.url())
                        .apiKey("test")
                        .modelName("m")
                        .thinkingType("adaptive")
                        .returnThinking(true)
                        .maxRetries(0)
                        .build());
            default -> new SpringAiModelClient(Chat.model(provider, model.url()));
        };
    }

    @ParameterizedTest
    @EnumSource(Chat.Provider.class)
    void aCaseRunsToItsEndWithParallelCallsAndATiedTool(Chat.Provider provider) {
        registry.close();
        registry = Registry.builder()
                .inMemory()
                .addSource(SkillSource.of(
                        SkillScope.BUNDLED,
                        Map.of(
                                "pdf/SKILL.md", "---\ndescription: Fills forms.\n---\nPDF-STEPS",
                                "pdf/notes.md", "PDF-NOTES",
                                "pdf/evals/evals.json", """
                        [{"prompt": "Fill it in", "assertions": [{"type": "contains", "phrase": "Done"}]}]""")))
                .build();
        SkillAgent agent = SkillAgent.builder(registry)
                .tie("pdf", new Tool("submit", "Submits.", """
                {"type": "object", "properties": {"form": {"type": "string"}}}"""))
                .build();
        model.calls("Skill", Map.of("skill", "pdf"))
                .callsTogether(
                        "ReadSkillFile", Map.of("skill", "pdf", "path", "notes.md"), "submit", Map.of("form", "a"));

        EvalReport report = SkillEvaluator.builder(registry)
                .model(client(provider))
                .agent(agent)
                .system("Be brief.")
                .standIn("submit", arguments -> "STAND-IN")
                .runs(1)
                .build()
                .evaluate("pdf");

        report.verify();
        assertThat(model.sent).hasSize(4);
        assertThat(model.sent.get(0).system()).contains("Be brief.");
        assertThat(model.sent.get(0).user()).contains("- pdf: Fills forms.");
        assertThat(model.sent.get(2).results()).hasSize(3).endsWith("PDF-NOTES", "STAND-IN");
        assertThat(model.last().body()).doesNotContain("pdf");
        assertThat(report.baseline().orElseThrow().passed()).isTrue();
        assertThat(report.model()).isNotEmpty().doesNotContain("ChatModel");
        // The server for OpenAI reports no usage.
        assertThat(report.tokens() > 0).isEqualTo(!provider.name().endsWith("OPENAI"));
    }

    @ParameterizedTest
    @EnumSource(Chat.Provider.class)
    void anImageInAToolsResultReachesTheModel(Chat.Provider provider) {
        ModelClient client = client(provider);
        List<Tool> tools = SkillAgent.tools();
        Message question = Message.of(Message.Role.USER, "Look at the page");
        model.calls("ReadSkillFile", Map.of("skill", "pdf", "path", "page.png"));
        ModelClient.Reply reply = client.send(new Turn.Round(List.of(question), tools, 0, Map.of()), List.of());
        ModelClient.Call call = reply.calls().get(0);
        byte[] image = "THE-IMAGE".getBytes(UTF_8);
        List<Message> messages = List.of(
                question,
                Message.of(Message.Role.ASSISTANT, reply.text()),
                Message.toolResult(call.id(), call.tool(), call.arguments(), "An image."));

        client.send(
                new Turn.Round(messages, tools, 0, Map.of(2, List.of(new Tool.Image("image/png", image)))),
                List.of(reply));

        assertThat(model.last().count(Base64.getEncoder().encodeToString(image)))
                .isOne();
    }
}
