package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;

import io.skillregistry.agent.Message;
import io.skillregistry.agent.ProviderRules;
import io.skillregistry.agent.ProviderRules.NoTools;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientAttributes;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ClassUtils;

/**
 * What a provider's options say about a request. Each provider's client is an optional library, so its options are
 * recognised by the name of their class and read as a bean.
 */
record ProviderOptions(@Nullable ChatOptions options) {

    private static final Pattern REFUSAL = Pattern.compile("(?is)(?=.*?\\b(tools?|tool_\\w+|functions?)\\b)"
            + ".*?(n[o']t (be used|support|allowed|enabled)|unsupported|enable-auto-tool-choice|no endpoints found)");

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
            if (!is(".responses.") && ProviderRules.openAiRefusesTools(get("model"), get("reasoningEffort"))) {
                return Optional.of(NoTools.OPENAI_REASONING);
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

    /** Returns the options, for Ollama with a window that holds the round. */
    @Nullable
    ChatOptions withRoomFor(List<Message> given, Turn.Round round) {
        if (options == null || !is(".ollama.")) {
            return options;
        }
        OptionalInt window = ProviderRules.ollamaWindow(
                given,
                round,
                TurnTools.describe(TurnTools.of(options)),
                get("numCtx").isEmpty() ? null : Integer.valueOf(get("numCtx")));
        if (window.isEmpty()) {
            return options;
        }
        ChatOptions.Builder<?> builder = options.mutate();
        MessageParts.invoke(builder, "numCtx", window.getAsInt());
        return builder.build();
    }
}
