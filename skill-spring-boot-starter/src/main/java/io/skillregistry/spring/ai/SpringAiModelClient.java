package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import tools.jackson.databind.json.JsonMapper;

/** Lets an evaluation use a Spring AI model, with that model's own options. No advisor sees its requests. */
public record SpringAiModelClient(ChatModel model) implements ModelClient {

    @Override
    public Reply send(Turn.Round round, List<Reply> earlier) {
        ChatOptions own = model.getOptions();
        ProviderOptions provider = new ProviderOptions(own);
        ToolCallingChatOptions calling = own instanceof ToolCallingChatOptions given
                ? given
                : ToolCallingChatOptions.builder().build();
        List<ToolCallback> tools = round.tools().stream()
                .<ToolCallback>map(tool -> new Offered(provider.needsStrictSchemas() ? TurnTools.strict(tool) : tool))
                .toList();
        ChatOptions options = calling.mutate().toolCallbacks(tools).build();
        // Gemini takes only JSON as a tool's result.
        List<Message> messages = new ChatMessages(messages(round, earlier))
                .with(
                        round,
                        (tool, text) ->
                                provider.isGemini() ? JsonMapper.shared().writeValueAsString(text) : text);
        ChatResponse response =
                model.call(new Prompt(messages, new ProviderOptions(options).withRoomFor(List.of(), round)));
        AssistantMessage reply = response.getResults().stream()
                .map(Generation::getOutput)
                .filter(AssistantMessage::hasToolCalls)
                .findFirst()
                .orElseGet(() -> requireNonNull(response.getResult(), "The response has no reply")
                        .getOutput());

        return new Reply(
                requireNonNullElse(reply.getText(), ""),
                ChatMessages.calls(reply),
                response.getMetadata().getUsage().getTotalTokens(),
                reply);
    }

    private static List<Message> messages(Turn.Round round, List<Reply> earlier) {
        Iterator<Reply> replies = earlier.iterator();
        List<Message> messages = new ArrayList<>();
        List<ToolResponse> results = new ArrayList<>();
        for (var message : round.messages()) {
            Message next = switch (message.role()) {
                case SYSTEM -> new SystemMessage(message.text());
                case USER -> new UserMessage(message.text());
                case ASSISTANT -> {
                    results.clear();
                    yield (AssistantMessage) requireNonNull(replies.next().original());
                }
                case TOOL -> {
                    // The results of one reply's calls go in one message.
                    if (!results.isEmpty()) {
                        messages.remove(messages.size() - 1);
                    }
                    results.add(new ToolResponse(message.callId(), message.tool(), message.text()));
                    yield ToolResponseMessage.builder()
                            .responses(List.copyOf(results))
                            .build();
                }
            };
            messages.add(next);
        }
        return messages;
    }

    @Override
    public String name() {
        return Optional.ofNullable(model.getOptions())
                .map(ChatOptions::getModel)
                .orElse(model.getClass().getName());
    }

    /** A tool that the model is told of. Its calls come back in the reply. */
    private record Offered(Tool tool) implements ToolCallback {

        @Override
        public ToolDefinition getToolDefinition() {
            return TurnTools.definition(tool, tool.name());
        }

        @Override
        public String call(String input) {
            throw new IllegalStateException("The ChatModel must return tool calls, and not run them itself");
        }
    }
}
