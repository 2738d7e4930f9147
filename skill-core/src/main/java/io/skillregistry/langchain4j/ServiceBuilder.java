package io.skillregistry.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.internal.CurrentInvocation;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.observability.api.event.AiServiceCancelledEvent;
import dev.langchain4j.observability.api.event.AiServiceCompletedEvent;
import dev.langchain4j.observability.api.event.AiServiceErrorEvent;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import dev.langchain4j.observability.api.event.AiServiceResponseReceivedEvent;
import dev.langchain4j.observability.api.listener.AiServiceListener;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.HallucinatedToolNameStrategy;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * LangChain4j's builder, with skills added through its hooks. The system message's transformer makes a {@link
 * ServiceCall}, a {@link MemoryGuard} wraps the memory, a tool provider adds the tied tools, a proxy of the model
 * prepares each request, the strategy for unknown tools runs the built-in ones, and listeners end the call.
 */
final class ServiceBuilder<T> extends AiServices<T> {

    private final SkillsAiServices skills;

    /** Weak, because a stream that is never started never ends either. */
    private final Map<UUID, ServiceCall> callsById = Collections.synchronizedMap(new WeakHashMap<>());

    /** Every service with a single memory calls it "default", although each is another conversation. */
    private final String defaultConversation = UUID.randomUUID().toString();

    ServiceBuilder(Class<T> type, SkillsAiServices skills) {
        super(AiServiceContext.create(type));
        this.skills = skills;
        systemMessageTransformer((text, invocation) -> text);
        toolProvider(this::start);
        hallucinatedToolNameStrategy(HallucinatedToolNameStrategy.THROW_EXCEPTION);
        registerListeners(
                new CallListener<>(
                        AiServiceResponseReceivedEvent.class, (call, event) -> call.received(event.response())),
                new CallListener<>(
                        AiServiceCompletedEvent.class,
                        (call, event) -> call.complete(event.result().orElse(null))),
                new CallListener<>(AiServiceErrorEvent.class, (call, event) -> call.turn.close()),
                new CallListener<>(AiServiceCancelledEvent.class, (call, event) -> call.turn.close()));
    }

    @Override
    public AiServices<T> systemMessageTransformer(UnaryOperator<String> transformer) {
        return systemMessageTransformer((text, invocation) -> transformer.apply(text));
    }

    /** This is the one hook ahead of the memory, where a call that is refused must leave nothing. */
    @Override
    public AiServices<T> systemMessageTransformer(BiFunction<String, InvocationContext, String> transformer) {
        return super.systemMessageTransformer((text, invocation) -> {
            callOf(invocation);
            return transformer.apply(text, invocation);
        });
    }

    /** The built-in tools run as unknown ones. That way a tool of the application's with the same name wins. */
    @Override
    public AiServices<T> hallucinatedToolNameStrategy(
            Function<ToolExecutionRequest, ToolExecutionResultMessage> strategy) {
        return super.hallucinatedToolNameStrategy(
                request -> current().answer(request).orElseGet(() -> strategy.apply(request)));
    }

    @Override
    public AiServices<T> chatMemory(@Nullable ChatMemory memory) {
        return super.chatMemory(memory == null ? null : guarded(memory));
    }

    @Override
    public AiServices<T> chatMemoryProvider(@Nullable ChatMemoryProvider provider) {
        return super.chatMemoryProvider(provider == null ? null : id -> guarded(provider.get(id)));
    }

    private ChatMemory guarded(ChatMemory memory) {
        return new MemoryGuard(memory, () -> callsById.get(CurrentInvocation.invocationId()));
    }

    @Override
    public AiServices<T> chatModel(@Nullable ChatModel model) {
        return super.chatModel(
                model == null
                        ? null
                        : withSkills(
                                ChatModel.class,
                                model,
                                () -> new ProviderOptions(model.provider(), model.defaultRequestParameters())));
    }

    @Override
    public AiServices<T> streamingChatModel(@Nullable StreamingChatModel model) {
        return super.streamingChatModel(
                model == null
                        ? null
                        : withSkills(
                                StreamingChatModel.class,
                                model,
                                () -> new ProviderOptions(model.provider(), model.defaultRequestParameters())));
    }

    /**
     * Returns a model that prepares each request first. A request transformer would not do: an output guardrail's retry
     * bypasses it, and would send the memory as it is stored, with the text of skills that have been switched off.
     */
    private <M> M withSkills(Class<M> type, M model, Supplier<ProviderOptions> provider) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (arguments != null && arguments[0] instanceof ChatRequest request) {
                arguments[0] = current().prepare(request, provider.get());
            }
            try {
                return method.invoke(model, arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Override
    public T build() {
        return AiServices.<T>builder(context).build();
    }

    private ToolProviderResult start(ToolProviderRequest request) {
        InvocationContext invocation = request.invocationContext();
        return callOf(invocation)
                .start(invocation, context.toolService.toolExecutors().keySet());
    }

    /** A second subscription to a publisher, as in a retry, has a new id that only the tool providers get to see. */
    private ServiceCall callOf(InvocationContext invocation) {
        ServiceCall call = callsById.get(invocation.invocationId());
        if (call == null) {
            call = new ServiceCall(skills, invocation, conversation(invocation));
            // Each service has a memory of its own, and two may well know a user by one id.
            call.turn.memory(invocation.interfaceName());
            callsById.put(invocation.invocationId(), call);
        }
        return call;
    }

    private @Nullable String conversation(InvocationContext invocation) {
        String id = String.valueOf(invocation.chatMemoryId());
        return !context.hasChatMemory() ? null : id.equals("default") ? defaultConversation : id;
    }

    /** A stream that is started again gets a new id, but its tool providers do not run again, so it has no call. */
    private ServiceCall current() {
        ServiceCall call = callsById.get(CurrentInvocation.invocationId());
        if (call == null) {
            throw new IllegalStateException(
                    "A TokenStream with skills can be started only once. To try again, call the service's method again.");
        }
        return call;
    }

    /** Listens to one kind of event, and hands each to the call that it belongs to. */
    private final class CallListener<E extends AiServiceEvent> implements AiServiceListener<E> {

        private final Class<E> type;
        private final BiConsumer<ServiceCall, E> action;

        CallListener(Class<E> type, BiConsumer<ServiceCall, E> action) {
            this.type = type;
            this.action = action;
        }

        @Override
        public Class<E> getEventClass() {
            return type;
        }

        @Override
        public void onEvent(E event) {
            ServiceCall call = callsById.get(event.invocationContext().invocationId());
            if (call != null) {
                action.accept(call, event);
            }
        }
    }
}
