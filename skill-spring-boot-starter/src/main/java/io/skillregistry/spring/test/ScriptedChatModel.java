package io.skillregistry.spring.test;

import static java.util.Objects.requireNonNullElseGet;

import io.skillregistry.agent.Tool;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/**
 * A Spring AI model for tests, which gives the replies of its script in order, called or streamed. When the script has
 * run out, it answers "Done.". Like a real model it calls only tools that the request offers, and otherwise fails the test.
 */
public final class ScriptedChatModel implements ChatModel {

    private final Queue<AssistantMessage> script = new ConcurrentLinkedQueue<>();
    private final List<Prompt> prompts = new CopyOnWriteArrayList<>();
    private final AtomicInteger calls = new AtomicInteger();

    /** Starts with an empty script. */
    public ScriptedChatModel() {}

    /** Adds a reply that loads a skill. */
    public ScriptedChatModel loads(String skill) {
        return calls(Tool.SKILL, Map.of("skill", skill));
    }

    /** Adds a reply that calls a tool. */
    public ScriptedChatModel calls(String tool, Map<String, ?> arguments) {
        ToolCall call = new ToolCall(
                "call-" + calls.incrementAndGet(),
                "function",
                tool,
                JsonMapper.shared().writeValueAsString(arguments));
        script.add(
                AssistantMessage.builder().content("").toolCalls(List.of(call)).build());
        return this;
    }

    /** Adds a reply of text, which ends a turn. */
    public ScriptedChatModel answers(String text) {
        script.add(new AssistantMessage(text));
        return this;
    }

    /** Returns the requests so far, as the model got them. */
    public List<Prompt> prompts() {
        return List.copyOf(prompts);
    }

    /** Returns the tools' results that the latest request holds. */
    public List<String> toolResults() {
        return prompts.stream()
                .skip(Math.max(0, prompts.size() - 1))
                .flatMap(prompt -> prompt.getInstructions().stream())
                .flatMap(message -> message instanceof ToolResponseMessage results
                        ? results.getResponses().stream()
                        : Stream.empty())
                .map(ToolResponseMessage.ToolResponse::responseData)
                .toList();
    }

    @Override
    public ChatResponse call(Prompt prompt) {
        prompts.add(prompt);
        AssistantMessage reply = requireNonNullElseGet(script.poll(), () -> new AssistantMessage("Done."));
        List<ToolCallback> tools =
                prompt.getOptions() instanceof ToolCallingChatOptions options ? options.getToolCallbacks() : null;
        List<String> offered = tools == null
                ? List.of()
                : tools.stream().map(tool -> tool.getToolDefinition().name()).toList();
        for (ToolCall call : reply.getToolCalls()) {
            if (!offered.contains(call.name())) {
                throw new AssertionError("The script calls " + call.name() + ", but the request offers " + offered
                        + ". The results so far: " + toolResults());
            }
        }
        String reason = reply.hasToolCalls() ? "tool_calls" : "stop";
        return new ChatResponse(List.of(new Generation(
                reply, ChatGenerationMetadata.builder().finishReason(reason).build())));
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.defer(() -> Flux.just(call(prompt)));
    }

    @Override
    public ChatOptions getOptions() {
        return ToolCallingChatOptions.builder().build();
    }
}
