package io.skillregistry.spring.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.internal.CurrentInvocation;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.observability.api.event.AiServiceCancelledEvent;
import dev.langchain4j.observability.api.event.AiServiceCompletedEvent;
import dev.langchain4j.observability.api.event.AiServiceErrorEvent;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import dev.langchain4j.observability.api.listener.AiServiceListener;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.tool.HallucinatedToolNameStrategy;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * LangChain4j's builder, with skills added at {@link #build}. It has one slot for a request transformer and one for
 * unknown tools, so ours wrap whatever the application has put there by then.
 */
final class ServiceBuilder<T> extends AiServices<T> {

    private final SkillsAiServices skills;

    /** Weak, because a stream that is never started never ends either. */
    private final Map<UUID, ServiceCall> callsById = Collections.synchronizedMap(new WeakHashMap<>());

    /** Every service with a single memory calls it "default", although each is another conversation. */
    private final String defaultConversation = UUID.randomUUID().toString();

    private Function<ToolExecutionRequest, ToolExecutionResultMessage> unknownTools =
            HallucinatedToolNameStrategy.THROW_EXCEPTION;
    private boolean installed;

    ServiceBuilder(Class<T> type, SkillsAiServices skills) {
        super(AiServiceContext.create(type));
        this.skills = skills;
    }

    @Override
    public AiServices<T> hallucinatedToolNameStrategy(
            Function<ToolExecutionRequest, ToolExecutionResultMessage> strategy) {
        unknownTools = strategy;
        return this;
    }

    @Override
    public T build() {
        if (!installed) {
            installed = true;
            BiFunction<ChatRequest, Object, ChatRequest> own = context.chatRequestTransformer;
            chatRequestTransformer((request, memoryId) -> {
                ChatRequest changed = own.apply(request, memoryId);
                return current().map(call -> call.prepare(changed)).orElse(changed);
            });
            // The built-in tools run as unknown ones. That way a tool of the application's with the same name wins.
            super.hallucinatedToolNameStrategy(request ->
                    current().flatMap(call -> call.answer(request)).orElseGet(() -> unknownTools.apply(request)));
            toolProvider(this::start);
            registerListeners(
                    new Ending<>(AiServiceCompletedEvent.class),
                    new Ending<>(AiServiceErrorEvent.class),
                    new Ending<>(AiServiceCancelledEvent.class));
        }
        return AiServices.<T>builder(context).build();
    }

    /** A tool provider runs once at the start of each call, and is the first hook that sees its parameters. */
    private ToolProviderResult start(ToolProviderRequest request) {
        InvocationContext invocation = request.invocationContext();
        ServiceCall call = new ServiceCall(skills, invocation, conversation(invocation));
        callsById.put(invocation.invocationId(), call);
        return call.start(invocation);
    }

    private @Nullable String conversation(InvocationContext invocation) {
        String id = String.valueOf(invocation.chatMemoryId());
        return !context.hasChatMemory() ? null : id.equals("default") ? defaultConversation : id;
    }

    private Optional<ServiceCall> current() {
        return Optional.ofNullable(callsById.get(CurrentInvocation.invocationId()));
    }

    /** Closes a call's turn at one of the events that end it. */
    private final class Ending<E extends AiServiceEvent> implements AiServiceListener<E> {

        private final Class<E> type;

        Ending(Class<E> type) {
            this.type = type;
        }

        @Override
        public Class<E> getEventClass() {
            return type;
        }

        @Override
        public void onEvent(E event) {
            ServiceCall call = callsById.get(event.invocationContext().invocationId());
            if (call != null) {
                call.turn.close();
                if (event instanceof AiServiceCompletedEvent done
                        && done.result().orElse(null) instanceof Result<?> result
                        && call.enabled) {
                    SkillsAiServices.USAGE_BY_RESULT.put(result, call.turn.usage());
                }
            }
        }
    }
}
