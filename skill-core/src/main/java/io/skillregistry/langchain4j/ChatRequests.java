package io.skillregistry.langchain4j;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.Message.Role;
import io.skillregistry.agent.ModelClient.Call;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Translates LangChain4j's messages and tools for a {@link Turn}, and back. */
final class ChatRequests {

    private ChatRequests() {}

    static Tool describe(ToolSpecification tool) {
        String schema =
                JsonMapper.shared().readTree(tool.toJson()).path("parameters").toString();
        return new Tool(tool.name(), requireNonNullElse(tool.description(), ""), schema);
    }

    static ToolSpecification specification(Tool tool) {
        return ToolSpecification.fromJson(JsonMapper.shared()
                .createObjectNode()
                .put("name", tool.name())
                .put("description", tool.description())
                .set("parameters", JsonMapper.shared().readTree(tool.schema()))
                .toString());
    }

    static List<Message> plain(List<ChatMessage> messages) {
        List<Message> plain = new ArrayList<>();
        List<Call> unanswered = new ArrayList<>();
        for (ChatMessage message : messages) {
            if (message instanceof ToolExecutionResultMessage result) {
                plain.add(Message.answering(
                        unanswered,
                        requireNonNullElse(result.id(), ""),
                        requireNonNullElse(result.toolName(), ""),
                        text(result)));
            } else if (message instanceof AiMessage reply) {
                unanswered = new ArrayList<>(calls(reply));
                plain.add(Message.of(Role.ASSISTANT, text(reply)));
            } else {
                Role role = message instanceof UserMessage
                        ? Role.USER
                        : message instanceof SystemMessage ? Role.SYSTEM : Role.ASSISTANT;
                plain.add(Message.of(role, text(message)));
            }
        }
        return plain;
    }

    static List<Call> calls(AiMessage reply) {
        return reply.toolExecutionRequests().stream()
                .map(call -> new Call(
                        requireNonNullElse(call.id(), ""),
                        requireNonNullElse(call.name(), ""),
                        requireNonNullElse(call.arguments(), "")))
                .toList();
    }

    static String text(ChatMessage message) {
        if (message instanceof AiMessage reply) {
            return requireNonNullElse(reply.text(), "");
        }
        if (message instanceof SystemMessage system) {
            return system.text();
        }
        List<Content> contents = message instanceof UserMessage user
                ? user.contents()
                : message instanceof ToolExecutionResultMessage result ? result.contents() : List.of();
        return contents.size() == 1 && contents.get(0) instanceof TextContent only
                ? only.text()
                : contents.stream()
                        .flatMap(content ->
                                content instanceof TextContent part ? Stream.of(part.text()) : Stream.empty())
                        .collect(joining("\n"));
    }

    /** Returns the request as the round says to send it. */
    static ChatRequest with(
            ChatRequest request, Turn.Round round, List<ToolSpecification> tools, ProviderOptions provider) {
        List<ChatMessage> messages = new ArrayList<>();
        if (round.messages().size() > request.messages().size()) {
            messages.add(SystemMessage.from(round.messages().get(0).text()));
        }
        int index = messages.size();
        List<Content> images = new ArrayList<>();
        for (ChatMessage message : request.messages()) {
            if (!(message instanceof ToolExecutionResultMessage)) {
                show(images, messages);
            }
            messages.add(
                    provider.mayBeClaude() && index < round.keepReasoningFrom() && message instanceof AiMessage reply
                            ? withoutThinking(reply)
                            : withText(message, round.messages().get(index).text()));
            round.images()
                    .getOrDefault(index++, List.of())
                    .forEach(image -> images.add(
                            ImageContent.from(Base64.getEncoder().encodeToString(image.data()), image.mimeType())));
        }
        show(images, messages);
        ChatRequestParameters parameters = provider.with(request.parameters(), tools, plain(request.messages()), round);
        return ChatRequest.builder().messages(messages).parameters(parameters).build();
    }

    /** Few providers take an image in a tool's result, but all take one from the user, after a reply's last result. */
    private static void show(List<Content> images, List<ChatMessage> messages) {
        if (!images.isEmpty()) {
            images.add(0, TextContent.from(Tool.Image.CAPTION));
            messages.add(UserMessage.from(List.copyOf(images)));
            images.clear();
        }
    }

    private static AiMessage withoutThinking(AiMessage reply) {
        Map<String, Object> attributes = new HashMap<>(reply.attributes());
        attributes.keySet().removeIf(key -> key.contains("thinking"));
        return reply.toBuilder().thinking(null).attributes(attributes).build();
    }

    private static ChatMessage withText(ChatMessage message, String text) {
        if (text.equals(text(message))) {
            return message;
        }
        if (message instanceof UserMessage user) {
            return user.toBuilder().contents(withText(user, text)).build();
        }
        if (message instanceof ToolExecutionResultMessage result) {
            return ToolExecutionResultMessage.from(result.id(), result.toolName(), text);
        }
        return message instanceof SystemMessage system
                ? system.toBuilder().text(text).build()
                : message;
    }

    /** Text that is only added becomes one more part, so that the user's own keep their order. */
    private static List<Content> withText(UserMessage user, String text) {
        List<Content> contents = new ArrayList<>(user.contents());
        String before = text(user);
        if (!user.hasSingleText() && text.startsWith(before)) {
            contents.add(TextContent.from(text.substring(before.length())));
        } else {
            contents.removeIf(TextContent.class::isInstance);
            contents.add(0, TextContent.from(text));
        }
        return contents;
    }
}
