package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.model.tool.ToolExecutionResult;

/**
 * What the model has replied in the latest round, which a stream spreads over many responses. It says whether the turn
 * was answered, since a refusal comes as an empty or filtered reply and not as an error.
 */
final class LatestReply {

    /** The reasons that providers give for a reply that a content filter or a refusal has stopped. */
    private static final Pattern FILTERED =
            Pattern.compile("(?i).*(filter|safety|recitation|prohibited|spii|blocklist|refusal|guardrail).*");

    /** The reasons with which Spring AI's tool loop ends a turn itself. */
    private static final Set<String> ENDED_BY_LOOP = Set.of(ToolExecutionResult.FINISH_REASON, "toolCallLimitExceeded");

    final List<ToolCall> calls = new CopyOnWriteArrayList<>();

    /**
     * The results that only repeat Claude's thinking. Chat memory would store each as a message, and so fill its window
     * and lose the cached start of the conversation early. They are therefore held back until memory has run.
     */
    volatile List<Generation> echoes = List.of();

    private volatile boolean hasContent;
    private volatile boolean filtered;
    private volatile boolean callerSawCalls;

    /** Takes a response as it comes from the model. */
    void fromModel(ChatResponse response) {
        for (Generation result : response.getResults()) {
            hasContent = hasContent || !ChatMessages.isEmpty(result.getOutput());
            filtered = filtered || FILTERED.matcher(finishReason(result)).matches();
            calls.addAll(result.getOutput().getToolCalls());
        }
    }

    /** Takes a response as it goes to the caller, after the tool loop and any advisor that may have replaced it. */
    void toCaller(ChatResponse response) {
        for (Generation result : response.getResults()) {
            filtered = filtered || FILTERED.matcher(finishReason(result)).matches();
            callerSawCalls = callerSawCalls || response.hasToolCalls() || ENDED_BY_LOOP.contains(finishReason(result));
        }
    }

    /** A reply that calls tools is an answer only if the caller gets those calls or their results. */
    boolean isAnswer() {
        return hasContent && !filtered && (calls.isEmpty() || callerSawCalls);
    }

    private static String finishReason(Generation result) {
        return requireNonNullElse(result.getMetadata().getFinishReason(), "");
    }
}
