package io.skillregistry.spring.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/**
 * A scripted model that loads the skill, runs one command, and answers with its result. It calls only tools that it was
 * offered.
 *
 * @param command makes the command from all the text that the model was sent
 */
record InstructedModel(UnaryOperator<String> command) {

    /** Knows no path but those that the request tells it. */
    static final InstructedModel FOLLOWS_THE_SKILL = new InstructedModel(text -> find("```bash\n(.*)", text)
            .replace("scripts/", find("Its files are in (\\S+),", text) + "/scripts/")
            .replace("<receipts.csv>", "'" + find("- (/workdir/.*)", text) + "'"));

    /** A tool call, or the answer if the tool is null. */
    private record Reply(String tool, String text) {}

    private static String find(String pattern, String text) {
        Matcher found = Pattern.compile(pattern).matcher(text);
        assertThat(found.find()).as(pattern + " in " + text).isTrue();
        return found.group(1);
    }

    private Reply reply(String user, List<String> results, List<String> tools) {
        if (results.size() == 2) {
            return new Reply(null, results.get(1));
        }
        Reply call = results.isEmpty()
                ? new Reply("Skill", "{\"skill\": \"expense-report\"}")
                : new Reply(
                        "Bash",
                        JsonMapper.shared()
                                .writeValueAsString(Map.of("command", command.apply(user + "\n" + results.get(0)))));
        assertThat(tools).containsOnlyOnce(call.tool());
        return call;
    }

    ChatModel forSpringAi() {
        return new ChatModel() {
            @Override
            public ChatOptions getOptions() {
                return ToolCallingChatOptions.builder().build();
            }

            @Override
            public ChatResponse call(Prompt prompt) {
                Reply reply = reply(
                        prompt.getUserMessage().getText(),
                        prompt.getInstructions().stream()
                                .filter(ToolResponseMessage.class::isInstance)
                                .map(message -> ((ToolResponseMessage) message)
                                        .getResponses()
                                        .get(0)
                                        .responseData())
                                .toList(),
                        ((ToolCallingChatOptions) prompt.getOptions())
                                .getToolCallbacks().stream()
                                        .map(tool -> tool.getToolDefinition().name())
                                        .toList());
                AssistantMessage message = reply.tool() == null
                        ? new AssistantMessage(reply.text())
                        : AssistantMessage.builder()
                                .toolCalls(List.of(new AssistantMessage.ToolCall(
                                        reply.tool(), "function", reply.tool(), reply.text())))
                                .build();
                return new ChatResponse(List.of(new Generation(message)));
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return Flux.defer(() -> Flux.just(call(prompt)));
            }
        };
    }

    dev.langchain4j.model.chat.ChatModel forLangChain4j() {
        return new dev.langchain4j.model.chat.ChatModel() {
            @Override
            public dev.langchain4j.model.chat.response.ChatResponse doChat(ChatRequest request) {
                Reply reply = reply(
                        UserMessage.findLast(request.messages()).orElseThrow().singleText(),
                        request.messages().stream()
                                .filter(ToolExecutionResultMessage.class::isInstance)
                                .map(message -> ((ToolExecutionResultMessage) message).text())
                                .toList(),
                        request.toolSpecifications().stream()
                                .map(ToolSpecification::name)
                                .toList());
                AiMessage message = reply.tool() == null
                        ? AiMessage.from(reply.text())
                        : AiMessage.from(ToolExecutionRequest.builder()
                                .id(reply.tool())
                                .name(reply.tool())
                                .arguments(reply.text())
                                .build());
                return dev.langchain4j.model.chat.response.ChatResponse.builder()
                        .aiMessage(message)
                        .build();
            }
        };
    }

    /** Sends a word before each reply, with the handle that cancels the stream. */
    StreamingChatModel streamingForLangChain4j() {
        return new StreamingChatModel() {
            @Override
            public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
                new Thread(() -> {
                            handler.onPartialResponse(
                                    new PartialResponse("Working."),
                                    new PartialResponseContext(mock(StreamingHandle.class)));
                            handler.onCompleteResponse(forLangChain4j().doChat(request));
                        })
                        .start();
            }
        };
    }
}
