package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import io.skillregistry.spring.shell.SkillsShellAutoConfiguration;
import io.skillregistry.spring.test.ScriptedChatModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientBuilderCustomizer;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.metadata.ToolMetadata;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.MimeTypeUtils;

/** What is new in Spring AI 2.1. The tests are compiled against 2.0 like the starter, so they name its API in SpEL. */
@EnabledIfSystemProperty(named = "skills.test.spring-ai", matches = "2.1")
class SpringAi21Test extends AgentFixture {

    record Refund(String order) {}

    record Confirmed(boolean requiresConfirmation) implements ToolMetadata {}

    private final List<String> refunded = new CopyOnWriteArrayList<>();
    private final ToolCallback refund = FunctionToolCallback.<Refund, String>builder("refund", (input, context) -> {
                refunded.add(input.order() + " for " + context.getContext().get(SkillsAdvisor.TENANT));
                return "refunded";
            })
            .inputType(Refund.class)
            .toolMetadata(new Confirmed(true))
            .build();

    private ToolCallingManager manager;

    @BeforeEach
    void tieTool() {
        runner = runner.withBean(SkillTools.class, () -> SkillTools.of("pdf", refund))
                .withPropertyValues("skills.ai.placement=first-message");
        if (way.name().startsWith("ANTHROPIC")) {
            runner = runner.withBean(
                    ChatClientBuilderCustomizer.class,
                    () -> builder -> builder.defaultOptions(Chat.claude(model.url())));
        }
    }

    private static Object eval(String expression, Object... arguments) {
        StandardTypeLocator types = new StandardTypeLocator();
        Stream.of("model.tool", "chat.messages", "chat.messages.part", "openai.responses")
                .forEach(name -> types.registerImport("org.springframework.ai." + name));
        StandardEvaluationContext context = new StandardEvaluationContext();
        context.setTypeLocator(types);
        context.setVariable("a", arguments);
        return new SpelExpressionParser().parseExpression(expression).getValue(context);
    }

    private ChatResponse pause(ChatClient.ChatClientRequestSpec request) {
        ChatResponse reply = way.name().endsWith("STREAM")
                ? request.stream().chatResponse().blockLast()
                : request.call().chatResponse();
        assertThat(eval("T(ToolCallDecisions).isAwaitingDecision(#a[0])", reply))
                .isEqualTo(true);
        return reply;
    }

    /** Resumes as Spring AI's manual says, and returns the history. */
    private List<Message> allow(ChatResponse reply, List<Message> conversation, ToolCallback... tools) {
        Prompt prompt = new Prompt(
                conversation,
                ToolCallingChatOptions.builder().toolCallbacks(tools).build());
        Object decisions = eval(
                "new ToolCallDecisions(T(ToolCallDecisions).toolCallKeys(#a[0]).![T(ToolCallDecision).allow(#this)])",
                reply.getResult().getOutput());
        return ((ToolExecutionResult) eval(
                        "#a[0].executeToolCalls(#a[1], #a[2], #a[3])",
                        manager != null ? manager : context.getBean(ToolCallingManager.class),
                        prompt,
                        reply,
                        decisions))
                .conversationHistory();
    }

    private ChatClient.ChatClientRequestSpec acme() {
        return in("c").advisors(a -> a.param(SkillsAdvisor.TENANT, "acme"));
    }

    @Test
    void aToolThatIsCalledBesideItsSkillWaitsAndResumesOnAnotherReplica() {
        run(() -> {
            model.callsTogether("Skill", Map.of("skill", "pdf"), "refund", Map.of("order", "7"));
            ChatResponse reply = pause(acme().user("Refund it"));
            assertThat(refunded).isEmpty();
            ChatMemory shared = memory;

            run(() -> {
                memory = shared;
                Sent next = send(acme().messages(allow(reply, List.of()).get(1)));
                assertThat(refunded).containsExactly("7 for acme");
                assertThat(next.count("PDF-STEPS")).isOne();
                assertThat(next.tools()).contains("refund");
                assertThat(send(acme().user("Go on")).count("PDF-STEPS")).isOne();
            });
        });
    }

    @Test
    void aSkillOfAnEarlierRoundStaysInForceOverThePause() {
        run(() -> {
            model.calls("Skill", Map.of("skill", "pdf")).calls("refund", Map.of("order", "7"));
            ChatResponse reply = pause(acme().user("Refund it"));
            assertThat(send(acme().messages(allow(reply, List.of()).get(1))).count("PDF-STEPS"))
                    .isOne();

            model.calls("Skill", Map.of("skill", "pdf")).calls("refund", Map.of("order", "8"));
            List<Message> own = List.of(new UserMessage("Refund it"));
            assertThat(send(client.prompt().messages(allow(pause(client.prompt().messages(own)), own)))
                            .tools())
                    .contains("refund");
            assertThat(refunded).containsExactly("7 for acme", "8 for null");
        });
    }

    @Test
    void anApprovedToolDoesNotRunOnceItsSkillIsOffOrOutsideTheView() {
        run(() -> {
            model.callsTogether("Skill", Map.of("skill", "pdf"), "refund", Map.of("order", "7"));
            set("git:commit", SkillState.ACTIVE);
            SkillView git = registry.filter(skill -> skill.namespace().equals("git"));
            allow(pause(client.prompt("Refund it").advisors(SkillsAdvisor.within(git))), List.of());

            model.calls("refund", Map.of("order", "8"));
            ChatResponse reply = pause(acme().user("/pdf"));
            registry.setState("pdf", SkillState.DISABLE, StateScope.tenant("acme"));
            assertThat(allow(reply, List.of(), refund).toString()).contains("not available");
            assertThat(refunded).isEmpty();
        });
    }

    @Test
    void theOperatorCanAskForConfirmationOfBash() {
        assumeTrue(Files.exists(Path.of("/usr/bin/bwrap")), "needs bubblewrap: source .ci/sandboxes.sh");
        run(
                runner.withConfiguration(AutoConfigurations.of(SkillsShellAutoConfiguration.class))
                        .withPropertyValues(
                                "spring.ai.tools.confirmation.tools=Bash",
                                "skills.shell.enabled=true",
                                "skills.shell.skills=pdf"),
                () -> {
                    model.callsTogether("Skill", Map.of("skill", "pdf"), "Bash", Map.of("command", "echo $((6*7))"));
                    ChatResponse reply = pause(acme().user("Work it out"));
                    assertThat(send(acme().messages(allow(reply, List.of()).get(1)))
                                    .result())
                            .contains("Exit code 0", "42");
                });
    }

    @Test
    void messagesKeepTheirPartsAndOnlyGainOne() {
        Media image = new Media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[] {1}));
        Message user = (Message) eval(
                "T(UserMessage).builder().parts({T(TextPart).of('A'), T(MediaPart).of(#a[0]), T(TextPart).of('B')}).build()",
                image);
        Message call = AssistantMessage.builder()
                .toolCalls(List.of(
                        new ToolCall("1", "function", "shot", "{}"), new ToolCall("2", "function", "Skill", "{}")))
                .build();
        Object shot = eval(
                "new ToolResultPart('1', 'shot', {T(TextPart).of('Broken'), T(MediaPart).of(#a[0])}, true, null, {:})",
                image);
        Message results = (Message) eval(
                "T(ToolResponseMessage).builder().result(#a[0]).result(new ToolResultPart('2', 'Skill', {T(TextPart).of('OLD')}, false, null, {:})).build()",
                shot);
        run(() -> {
            ScriptedChatModel scripted = new ScriptedChatModel();
            for (boolean enabled : List.of(false, true)) {
                ChatClient.create(scripted)
                        .prompt()
                        .messages(user, call, results, new UserMessage("Go on"))
                        .advisors(a ->
                                a.advisors(context.getBean(SkillsAdvisor.class)).param(SkillsAdvisor.ENABLED, enabled))
                        .call()
                        .content();
                List<Message> sent = scripted.prompts().get(enabled ? 1 : 0).getInstructions();
                assertThat(parts(sent.get(0))).startsWith(parts(user).toArray()).hasSize(enabled ? 4 : 3);
                assertThat(parts(sent.get(2))).startsWith(shot);
                assertThat(scripted.toolResults()).containsExactly("Broken", WITHDRAWN);
            }
        });
    }

    private static List<Object> parts(Message message) {
        return List.copyOf((List<?>) eval("#a[0].parts", message));
    }

    @Test
    void ourToolsAreValidUnderStrictResponses() {
        run(() -> {
            ChatModel responses = (ChatModel) eval(
                    "T(OpenAiResponsesChatModel).builder().options(T(OpenAiResponsesChatOptions).builder()"
                            + ".baseUrl(#a[0]).apiKey('test').model('gpt-5.6').strict(true).maxRetries(0).build()).build()",
                    model.url());
            model.calls("Skill", "{\"skill\":\"pdf\",\"args\":null}", () -> {})
                    .calls(
                            "ReadSkillFile",
                            "{\"skill\":\"pdf\",\"path\":\"references/forms.md\",\"offset\":null}",
                            () -> {});
            ChatClient.create(responses)
                    .prompt("Fill it in")
                    .advisors(SkillsAdvisor.builder(registry).build())
                    .call()
                    .content();
            assertThat(model.last().results().get(0)).contains("PDF-STEPS for {x} []");
            assertThat(model.last().result()).isEqualTo("FORM-NOTES");
        });
    }

    @Test
    void anAdvisorThatIsAddedByHandResumesWithItsOwnManager() {
        ToolCallback cancel = FunctionToolCallback.<Refund, Boolean>builder(
                        "cancel", input -> refunded.add("cancelled"))
                .inputType(Refund.class)
                .toolMetadata(new Confirmed(true))
                .build();
        run(() -> {
            SkillsAdvisor advisor = SkillsAdvisor.builder(registry)
                    .tools(SkillTools.of("pdf", cancel))
                    .build();
            model.calls("cancel", Map.of("order", "7"));
            ChatResponse reply = pause(client.prompt("/pdf").advisors(advisor));
            assertThatThrownBy(() -> allow(reply, List.of()))
                    .hasStackTraceContaining("that advisor's toolCallingManager");

            manager = advisor.toolCallingManager(context.getBean(ToolCallingManager.class));
            allow(reply, List.of());
            assertThat(refunded).containsExactly("cancelled");
        });
    }
}
