package io.skillregistry.spring.ai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skillregistry.agent.Message;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientAttributes;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ClassUtils;

/**
 * What a provider's options say about a request. Each provider's client is an optional library, so its options are
 * recognised by the name of their class and read as a bean.
 */
final class ProviderRules {

    private static final Log LOG = LogFactory.getLog(SkillsAdvisor.class);
    private static final Pattern GPT = Pattern.compile("gpt-(\\d{1,2})(?:\\.(\\d{1,2}))?(?!\\d).*");
    private static final Pattern REFUSAL = Pattern.compile("(?is)(?=.*?\\b(tools?|tool_\\w+|functions?)\\b)"
            + ".*?(n[o']t (be used|support|allowed|enabled)|unsupported|enable-auto-tool-choice|no endpoints found)");

    /** Ollama's window on most machines, and the room that is kept for the reply, in tokens. */
    private static final int OLLAMA_WINDOW = 4096;

    private static final int REPLY = 1024;

    /** An option with which a provider refuses tools, and how to have them after all. */
    enum NoTools {
        GEMINI_CACHED_CONTENT("Gemini refuses tools beside cached content."),
        GEMINI_JSON(
                "Gemini may refuse tools beside JSON output. If your model takes both, set SkillsAdvisor.TOOLS to true."),
        GEMINI_SEARCH(
                "Gemini may refuse tools beside Google Search. If your model takes both, set SkillsAdvisor.TOOLS to true."),
        OPENAI_REASONING(
                "OpenAI's Chat Completions refuses tools while this model reasons. Set reasoning-effort to none, or use the Responses API."),
        TOOL_CHOICE("The request's tool choice is none."),
        NO_TOOL_LOOP("The client has no ToolCallingAdvisor.");

        final String why;

        NoTools(String why) {
            this.why = why;
        }
    }

    private final @Nullable ChatOptions options;

    ProviderRules(@Nullable ChatOptions options) {
        this.options = options;
    }

    private boolean is(String packagePart) {
        return options != null && options.getClass().getName().contains(packagePart);
    }

    private String get(String property) {
        BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(requireNonNull(options));
        return bean.isReadableProperty(property) ? Objects.toString(bean.getPropertyValue(property), "") : "";
    }

    boolean isGemini() {
        return is(".google.genai.");
    }

    boolean isAnthropic() {
        return is(".anthropic.");
    }

    /** Spring AI makes a schema strict itself for Chat Completions, but not for the Responses API. */
    boolean needsStrictSchemas() {
        return is(".openai.responses.") && get("strict").equals("true");
    }

    /** Returns why the provider would refuse a request with tools, if the options show that it would. */
    Optional<NoTools> noTools(Map<String, ?> context) {
        if (isGemini()) {
            if (get("useCachedContent").equals("true")
                    && !get("cachedContentName").isEmpty()) {
                return Optional.of(NoTools.GEMINI_CACHED_CONTENT);
            }
            // Spring AI turns the schema in the context into options only after the last advisor.
            if (get("responseMimeType").matches("application/json|text/x.enum")
                    || !get("responseSchema").isEmpty()
                    || (context.containsKey(ChatClientAttributes.STRUCTURED_OUTPUT_NATIVE.getKey())
                            && context.containsKey(ChatClientAttributes.STRUCTURED_OUTPUT_SCHEMA.getKey()))) {
                return Optional.of(NoTools.GEMINI_JSON);
            }
            if (get("googleSearchRetrieval").equals("true")
                    && !get("includeServerSideToolInvocations").equals("true")) {
                return Optional.of(NoTools.GEMINI_SEARCH);
            }
        } else if (is(".openai.")) {
            if (get("toolChoice").equals("none")) {
                return Optional.of(NoTools.TOOL_CHOICE);
            }
            Matcher model = GPT.matcher(get("model"));
            if (!is(".responses.") && model.matches()) {
                int version = 100 * Integer.parseInt(model.group(1))
                        + Integer.parseInt(requireNonNullElse(model.group(2), "0"));
                String effort = get("reasoningEffort");
                // Azure calls GPT-3.5 "gpt-35".
                if (version != 3500 && version >= (effort.isEmpty() ? 506 : 504) && !effort.equalsIgnoreCase("none")) {
                    return Optional.of(NoTools.OPENAI_REASONING);
                }
            }
        }
        return Optional.empty();
    }

    /** Returns the error to throw for a failed request whose only tools were ours. */
    static RuntimeException blameTools(RuntimeException error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            String message = messageOf(cause);
            if (REFUSAL.matcher(message).lookingAt()) {
                return new IllegalStateException(
                        "The provider refused the tools that Skill Registry added to the request. Set skills.ai.tools=false,"
                                + " or SkillsAdvisor.TOOLS to false on the request, which keeps slash commands and LOAD."
                                + " It said: " + message,
                        error);
            }
        }
        return error;
    }

    /** A stream's error from Spring's WebClient, which is optional, has the provider's words only in its body. */
    private static String messageOf(Throwable error) {
        return String.valueOf(
                ClassUtils.hasMethod(error.getClass(), "getResponseBodyAsString")
                        ? MessageParts.invoke(error, "getResponseBodyAsString")
                        : error.getMessage());
    }

    /**
     * Returns the options with a window that holds the request. Ollama drops the oldest messages that do not fit, the
     * user's question among them, and tells nobody.
     *
     * @param logged what has been logged before
     * @throws IllegalStateException if the application chose a window, and what skills add pushes the question out
     */
    @Nullable
    ChatOptions withRoomFor(List<Message> given, Turn.Round round, Set<Object> logged) {
        if (options == null
                || !is(".ollama.")
                || (round.tools().isEmpty() && round.messages().equals(given))) {
            return options;
        }
        List<ToolCallback> callbacks =
                options instanceof ToolCallingChatOptions calling ? TurnTools.of(calling) : List.of();
        long tools = callbacks.stream()
                .mapToLong(tool -> size(TurnTools.describe(tool).toString()))
                .sum();
        // A token is three to five bytes of most text.
        long most = (tools + size(round.messages().stream())) / 3
                + REPLY * (1L + round.images().size());
        if (get("numCtx").isEmpty()) {
            if (most <= OLLAMA_WINDOW) {
                return options;
            }
            // Ollama loads the model again for each new size, so there are few.
            int window = (int) Long.highestOneBit(most - 1) * 2;
            if (logged.add(window)) {
                LOG.warn("With its skills a request may not fit Ollama's default window, so it asks for " + window
                        + " tokens. Set spring.ai.ollama.chat.num-ctx to choose one size for all requests.");
            }
            ChatOptions.Builder<?> builder = options.mutate();
            MessageParts.invoke(builder, "numCtx", window);
            return builder.build();
        }
        int window = Integer.parseInt(get("numCtx"));
        String fix = " Ollama's window of " + window + " tokens. Raise num-ctx to " + most + ", or leave it unset.";
        Stream<Message> own =
                latestTurn(given).filter(message -> !message.tool().matches(Tool.SKILL + "|" + Tool.READ_FILE));
        if ((tools + size(latestTurn(round.messages()))) / 5 > window && size(own) / 5 <= window) {
            throw new IllegalStateException("With its skills the user's message does not fit" + fix);
        }
        if (most - REPLY > window) {
            LOG.warn("Messages may be dropped, because with its skills a request may not fit" + fix);
        }
        return options;
    }

    private static Stream<Message> latestTurn(List<Message> messages) {
        return messages.stream()
                .skip(Math.max(0, messages.stream().map(Message::role).toList().lastIndexOf(Message.Role.USER)));
    }

    private static long size(Stream<Message> messages) {
        return messages.mapToLong(message -> size(message.text()) + size(message.arguments()))
                .sum();
    }

    private static long size(String text) {
        return text.getBytes(UTF_8).length;
    }
}
