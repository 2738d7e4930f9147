package io.skillregistry.spring.ai;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

/**
 * Keeps Claude's thinking blocks valid. Anthropic refuses a block if anything before it differs from when it was made,
 * but allows the oldest blocks to be left out. Messages from other providers pass unchanged.
 *
 * <p>Spring AI 2.0 returns each thinking block twice: in the reply's metadata, and as a further result after the reply. That
 * second copy is called an echo here.
 */
final class ClaudeThinking {

    /** The metadata in which Spring AI 2.0 keeps a message's thinking blocks. */
    private static final String BLOCKS = "anthropicThinkingContents";

    private ClaudeThinking() {}

    /**
     * Leaves out the extra assistant message that Spring AI may have stored after a reply for each thinking block. It
     * would be sent as something that the model said, and it is often empty, which Anthropic refuses. A memory in a
     * database loses the metadata, so there only an empty one can be recognised.
     */
    static List<Message> withoutEchoes(List<Message> messages) {
        List<Message> kept = new ArrayList<>();
        for (Message message : messages) {
            Map<String, Object> metadata = message.getMetadata();
            boolean echo = message instanceof AssistantMessage assistant
                    && !kept.isEmpty()
                    && kept.get(kept.size() - 1) instanceof AssistantMessage reply
                    && !metadata.containsKey(BLOCKS)
                    && (ChatMessages.isEmpty(assistant)
                            || (reply.getMetadata().containsKey(BLOCKS) && metadata.containsKey("signature")));
            if (!echo) {
                kept.add(message);
            }
        }
        return kept;
    }

    /** Leaves out the empty replies of earlier turns. Claude may end a turn so after a tool's result, and then refuses it. */
    static List<Message> withoutEmptyReplies(List<Message> messages) {
        int latest = ChatMessages.latestUserMessage(messages);
        List<Message> kept = new ArrayList<>(messages);
        kept.subList(0, Math.max(0, latest))
                .removeIf(message -> message instanceof AssistantMessage reply && ChatMessages.isEmpty(reply));
        return kept;
    }

    /** Returns the extra results that Spring AI makes of a reply's thinking blocks, which follow the reply itself. */
    static List<Generation> echoes(ChatResponse response) {
        List<Generation> results = response.getResults();
        return results.size() > 1 && results.get(0).getOutput().getMetadata().containsKey(BLOCKS)
                ? results.subList(1, results.size())
                : List.of();
    }

    /** Returns a reply as it can be sent again, or nothing if it held only thinking that is no longer valid. */
    static Optional<Message> replay(AssistantMessage reply, boolean thinkingIsValid) {
        boolean inMetadata = reply.getMetadata().containsKey(BLOCKS);
        // Bedrock's client keeps the blocks in a subclass that is not public.
        boolean inSubclass = reply.getClass().getSimpleName().equals("BedrockAssistantMessage");
        if (!inMetadata && (thinkingIsValid || !(MessageParts.PRESENT || inSubclass))) {
            return Optional.of(reply);
        }
        if (MessageParts.PRESENT) {
            AssistantMessage sent = MessageParts.withoutClaudesReasoning(reply);
            return !sent.equals(reply) && ChatMessages.isEmpty(sent) ? Optional.empty() : Optional.of(sent);
        }
        // Spring AI 2.0 sends a reply's text before its thinking, although Claude wrote it after. Only one of the
        // two can stay, and a reply that calls a tool needs its thinking more than its remark.
        boolean keepThinking = thinkingIsValid && reply.hasToolCalls();
        Map<String, Object> metadata = new HashMap<>(reply.getMetadata());
        if (!keepThinking) {
            metadata.remove(BLOCKS);
        }
        AssistantMessage sent = AssistantMessage.builder()
                .content(keepThinking ? "" : reply.getText())
                .properties(metadata)
                .toolCalls(reply.getToolCalls())
                .media(reply.getMedia())
                .build();
        return ChatMessages.isEmpty(sent) ? Optional.empty() : Optional.of(sent);
    }
}
