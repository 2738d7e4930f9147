package io.skillregistry.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.DefaultChatRequestParameters;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.ToolChoice;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.ProviderRules;
import io.skillregistry.agent.ProviderRules.NoTools;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a model's provider and parameters say about a request. Each provider's client is an optional library, so the
 * public methods of its own class of parameters are reached by name.
 *
 * @param defaults the model's parameters, which a request's override
 */
record ProviderOptions(
        @Nullable ModelProvider provider, @Nullable ChatRequestParameters defaults) {

    boolean mayBeClaude() {
        return provider == ModelProvider.ANTHROPIC
                || provider == ModelProvider.AMAZON_BEDROCK
                || provider == ModelProvider.GOOGLE_VERTEX_AI_ANTHROPIC;
    }

    /** Returns why the provider would refuse a request with tools, if the parameters show that it would. */
    Optional<NoTools> noTools(ChatRequestParameters given) {
        ChatRequestParameters all = withDefaults(given);
        if (all.toolChoice() == ToolChoice.NONE) {
            return Optional.of(NoTools.TOOL_CHOICE);
        }
        if (provider == ModelProvider.GOOGLE_AI_GEMINI
                || provider == ModelProvider.GOOGLE_GENAI
                || provider == ModelProvider.GOOGLE_VERTEX_AI_GEMINI) {
            if (has(all, "cachedContentName") && invoke(all, "cachedContentName") != null) {
                return Optional.of(NoTools.GEMINI_CACHED_CONTENT);
            }
            ResponseFormat format = all.responseFormat();
            return format != null && format.type() == ResponseFormatType.JSON
                    ? Optional.of(NoTools.GEMINI_JSON)
                    : Optional.empty();
        }
        boolean refuses = provider == ModelProvider.OPEN_AI
                && has(all, "reasoningEffort")
                && !all.getClass().getName().contains("Responses")
                && ProviderRules.openAiRefusesTools(
                        Objects.toString(all.modelName(), ""), Objects.toString(invoke(all, "reasoningEffort"), ""));
        return refuses ? Optional.of(NoTools.OPENAI_REASONING) : Optional.empty();
    }

    /** Returns a request's parameters with these tools, and for Ollama with a window that holds the round. */
    ChatRequestParameters with(
            ChatRequestParameters given, List<ToolSpecification> tools, List<Message> plain, Turn.Round round) {
        ChatRequestParameters all = withDefaults(given);
        OptionalInt window = provider == ModelProvider.OLLAMA && has(all, "numCtx")
                ? ProviderRules.ollamaWindow(
                        plain, round, tools.stream().map(ChatRequests::describe).toList(), (Integer)
                                invoke(all, "numCtx"))
                : OptionalInt.empty();
        boolean losesTools = tools.isEmpty()
                && !requireNonNullElse(given.toolSpecifications(), tools).isEmpty();
        if (window.isEmpty() && !losesTools) {
            return given.overrideWith(
                    ChatRequestParameters.builder().toolSpecifications(tools).build());
        }
        // Overriding cannot take away the last tool, and only the provider's own builder keeps its parameters.
        ChatRequestParameters base = window.isPresent() ? all : given;
        DefaultChatRequestParameters.Builder<?> builder =
                has(base, "builder") && invoke(base, "builder") instanceof DefaultChatRequestParameters.Builder<?> own
                        ? own
                        : ChatRequestParameters.builder();
        builder.overrideWith(base).toolSpecifications(tools);
        window.ifPresent(tokens -> invoke(builder, "numCtx", tokens));
        return builder.build();
    }

    private ChatRequestParameters withDefaults(ChatRequestParameters given) {
        return defaults == null ? given : defaults.overrideWith(given);
    }

    private static boolean has(ChatRequestParameters parameters, String method) {
        return Stream.of(parameters.getClass().getMethods())
                .anyMatch(each -> each.getName().equals(method));
    }

    private static @Nullable Object invoke(Object target, String method, Object... arguments) {
        try {
            return target.getClass()
                    .getMethod(
                            method, Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new))
                    .invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "This version of " + target.getClass().getName() + " is not supported", e);
        }
    }
}
