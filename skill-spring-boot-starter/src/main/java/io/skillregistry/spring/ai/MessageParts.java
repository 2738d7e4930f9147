package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Edits the parts that a message has from Spring AI 2.1 on. The starter is compiled against 2.0 and runs on both, so it
 * reaches their public methods by name.
 */
final class MessageParts {

    static final String PACKAGE = "org.springframework.ai.chat.messages.part.";
    static final boolean PRESENT = ClassUtils.hasMethod(UserMessage.class, "getParts");

    private MessageParts() {}

    /** Returns the message with one more part at its end. */
    static UserMessage append(UserMessage message, String text) {
        UserMessage.Builder builder = message.mutate();
        invoke(builder, "part", textPart(text));
        return builder.build();
    }

    /** Returns the message with these texts for its results. Each keeps its images and its other attributes. */
    static ToolResponseMessage withTexts(ToolResponseMessage message, List<String> texts) {
        List<Object> parts = new ArrayList<>();
        int index = 0;
        for (Object part : list(message, "getParts")) {
            if (is(part, "ToolResultPart")) {
                String before =
                        requireNonNullElse(message.getResponses().get(index).responseData(), "");
                String text = texts.get(index++);
                parts.add(text.equals(before) ? part : withText(part, text));
            } else {
                parts.add(part);
            }
        }
        ToolResponseMessage.Builder builder = ToolResponseMessage.builder().metadata(message.getMetadata());
        invoke(builder, "parts", parts);
        return builder.build();
    }

    private static Object withText(Object result, String text) {
        List<Object> content = list(result, "content");
        content.removeIf(part -> is(part, "TextPart"));
        content.add(0, textPart(text));
        RecordComponent[] components = result.getClass().getRecordComponents();
        return BeanUtils.instantiateClass(
                BeanUtils.getResolvableConstructor(result.getClass()),
                Stream.of(components)
                        .map(RecordComponent::getName)
                        .map(name -> name.equals("content") ? content : invoke(result, name))
                        .toArray());
    }

    /** Returns the reply without the reasoning that Claude signed, whoever hosts it. */
    static AssistantMessage withoutClaudesReasoning(AssistantMessage reply) {
        List<Object> parts = list(reply, "getParts");
        if (!parts.removeIf(part -> is(part, "ReasoningPart")
                && invoke(part, "payload") instanceof Record payload
                && String.valueOf(invoke(payload, "provider")).matches("(anthropic|bedrock).*"))) {
            return reply;
        }
        AssistantMessage.Builder<?> builder = AssistantMessage.builder().properties(reply.getMetadata());
        invoke(builder, "parts", parts);
        return builder.build();
    }

    private static boolean is(Object part, String type) {
        return part.getClass().getName().equals(PACKAGE + type);
    }

    private static Object textPart(String text) {
        Class<?> type = ClassUtils.resolveClassName(PACKAGE + "TextPart", UserMessage.class.getClassLoader());
        return requireNonNull(ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, "of", String.class), null, text));
    }

    private static List<Object> list(Object target, String getter) {
        return new ArrayList<>((List<?>) requireNonNull(invoke(target, getter)));
    }

    /** Calls the public method that has this name and this number of parameters. */
    static @Nullable Object invoke(Object target, String name, Object... arguments) {
        Method method = Stream.of(target.getClass().getMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "This version of Spring AI is not supported: " + target.getClass() + " has no method " + name));
        // The method is public, but its class need not be.
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, target, arguments);
    }
}
