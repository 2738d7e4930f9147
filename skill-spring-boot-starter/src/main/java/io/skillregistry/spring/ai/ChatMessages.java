package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.agent.Message.Role;
import io.skillregistry.agent.ModelClient.Call;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.MessageType;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.util.MimeType;
import org.springframework.util.StringUtils;

/** One request's Spring AI messages, translated for a {@link Turn} and back. */
final class ChatMessages {

    private final List<Message> original;
    private final List<io.skillregistry.agent.Message> plain = new ArrayList<>();

    ChatMessages(List<Message> messages) {
        this.original = ClaudeThinking.withoutEchoes(messages);
        List<Call> unanswered = new ArrayList<>();
        for (Message message : original) {
            if (message instanceof AssistantMessage assistant && assistant.hasToolCalls()) {
                unanswered = new ArrayList<>(calls(assistant));
            }
            if (message instanceof ToolResponseMessage results) {
                for (ToolResponse result : results.getResponses()) {
                    plain.add(io.skillregistry.agent.Message.answering(
                            unanswered,
                            requireNonNullElse(result.id(), ""),
                            result.name(),
                            requireNonNullElse(result.responseData(), "")));
                }
            } else {
                Role role = Role.valueOf(message.getMessageType().name());
                plain.add(io.skillregistry.agent.Message.of(role, requireNonNullElse(message.getText(), "")));
            }
        }
    }

    static List<Call> calls(AssistantMessage reply) {
        return reply.getToolCalls().stream()
                .map(call -> new Call(
                        requireNonNullElse(call.id(), ""), call.name(), requireNonNullElse(call.arguments(), "")))
                .toList();
    }

    List<io.skillregistry.agent.Message> plain() {
        return plain;
    }

    /**
     * Returns the messages to send. One whose text the round leaves alone is sent as it is.
     *
     * @param encodeResult takes a tool's name and its result, and returns the result as the provider needs it
     */
    List<Message> with(Turn.Round round, BinaryOperator<String> encodeResult) {
        ListIterator<io.skillregistry.agent.Message> prepared = round.messages().listIterator();
        List<Message> messages = new ArrayList<>();
        if (round.messages().size() > plain.size()) {
            messages.add(new SystemMessage(prepared.next().text()));
        }
        for (Message message : original) {
            if (message instanceof ToolResponseMessage results) {
                List<String> texts = new ArrayList<>();
                List<Media> images = new ArrayList<>();
                for (ToolResponse result : results.getResponses()) {
                    round.images()
                            .getOrDefault(prepared.nextIndex(), List.of())
                            .forEach(image -> images.add(Media.builder()
                                    .mimeType(MimeType.valueOf(image.mimeType()))
                                    .name("image-" + prepared.nextIndex() + "-" + images.size())
                                    .data(image.data())
                                    .build()));
                    texts.add(encodeResult.apply(result.name(), prepared.next().text()));
                }
                messages.add(withTexts(results, texts));
                // Few providers take an image in a tool's result, but all take one from the user.
                if (!images.isEmpty()) {
                    messages.add(UserMessage.builder()
                            .text(Tool.Image.CAPTION)
                            .media(images)
                            .build());
                }
            } else if (message instanceof AssistantMessage assistant) {
                ClaudeThinking.replay(assistant, prepared.nextIndex() >= round.keepReasoningFrom())
                        .ifPresent(messages::add);
                prepared.next();
            } else {
                messages.add(withText(message, prepared.next().text()));
            }
        }
        return messages;
    }

    /** Returns the index of the user's latest message, or -1. */
    static int latestUserMessage(List<Message> messages) {
        return messages.stream().map(Message::getMessageType).toList().lastIndexOf(MessageType.USER);
    }

    /** Returns a copy with more metadata. Only a prompt can copy a message of any type with all its parts. */
    static Message withMetadata(Message message, Map<String, Object> metadata) {
        Message copy = new Prompt(message).copy().getInstructions().get(0);
        copy.getMetadata().putAll(metadata);
        return copy;
    }

    static boolean isEmpty(AssistantMessage message) {
        return !StringUtils.hasText(message.getText())
                && !message.hasToolCalls()
                && message.getMedia().isEmpty();
    }

    private static Message withTexts(ToolResponseMessage results, List<String> texts) {
        List<ToolResponse> responses = new ArrayList<>();
        for (ToolResponse result : results.getResponses()) {
            String text = texts.get(responses.size());
            boolean same = text.equals(requireNonNullElse(result.responseData(), ""));
            responses.add(same ? result : new ToolResponse(result.id(), result.name(), text));
        }
        if (responses.equals(results.getResponses())) {
            return results;
        }
        return MessageParts.PRESENT
                ? MessageParts.withTexts(results, texts)
                : ToolResponseMessage.builder()
                        .responses(responses)
                        .metadata(results.getMetadata())
                        .build();
    }

    private static Message withText(Message message, String text) {
        String before = requireNonNullElse(message.getText(), "");
        if (text.equals(before)) {
            return message;
        }
        if (message instanceof UserMessage user) {
            return MessageParts.PRESENT && !user.getMedia().isEmpty() && text.startsWith(before)
                    ? MessageParts.append(user, text.substring(before.length()))
                    : user.mutate().text(text).build();
        }
        return SystemMessage.builder()
                .text(text)
                .metadata(message.getMetadata())
                .build();
    }
}
