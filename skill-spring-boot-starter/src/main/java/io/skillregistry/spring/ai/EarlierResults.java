package io.skillregistry.spring.ai;

import io.skillregistry.spring.internal.ModelTool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.tool.ToolCallback;

/**
 * Takes what was turned off out of a conversation's earlier tool results. Default chat memory drops those, but memory
 * inside the tool loop, or a history kept by hand, sends them again on every turn.
 */
final class EarlierResults {

    static final String WITHDRAWN = "[This result is no longer available. Call the tool again if you need it.]";

    private final InForce skills;
    private final Set<String> tools = new HashSet<>();

    /** Leaves alone the results of the application's own tools, which may have our names. */
    EarlierResults(InForce skills, List<ToolCallback> applicationTools) {
        this.skills = skills;
        for (ModelTool tool : ModelTool.values()) {
            tools.add(tool.toolName());
        }
        applicationTools.forEach(tool -> tools.remove(tool.getToolDefinition().name()));
    }

    List<Message> vetted(List<Message> history) {
        List<Message> vetted = new ArrayList<>(history.size());
        List<AssistantMessage.ToolCall> calls = List.of();
        for (Message message : history) {
            calls = message instanceof AssistantMessage assistant ? assistant.getToolCalls() : calls;
            vetted.add(message instanceof ToolResponseMessage results ? vetted(results, calls) : message);
        }
        return vetted;
    }

    private Message vetted(ToolResponseMessage message, List<AssistantMessage.ToolCall> calls) {
        List<ToolResponseMessage.ToolResponse> results = message.getResponses().stream()
                .map(result -> !tools.contains(result.name()) || mayStay(result, calls)
                        ? result
                        : new ToolResponseMessage.ToolResponse(result.id(), result.name(), WITHDRAWN))
                .toList();
        return results.equals(message.getResponses())
                ? message
                : ToolResponseMessage.builder()
                        .responses(results)
                        .metadata(message.getMetadata())
                        .build();
    }

    /**
     * Only a full name shows whose text a result is, so a search's never stays. Some providers give every call the same
     * id, and then each of them must pass.
     */
    private boolean mayStay(ToolResponseMessage.ToolResponse result, List<AssistantMessage.ToolCall> calls) {
        List<Object> names = calls.stream()
                .filter(call -> call.name().equals(result.name()) && Objects.equals(call.id(), result.id()))
                .map(call -> Objects.<Object>requireNonNullElse(
                        TurnTool.Own.parse(call.arguments()).get("skill"), ""))
                .toList();
        return !names.isEmpty()
                && !result.name().equals(ModelTool.SEARCH.toolName())
                && names.stream().allMatch(name -> skills.isOnlyReadable(name.toString()));
    }
}
