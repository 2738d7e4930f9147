package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.skillregistry.agent.ProviderRules.NoTools;
import io.skillregistry.agent.Turn;
import io.skillregistry.agent.TurnParameters;
import io.skillregistry.spring.internal.TurnEvents;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * The second stage of a {@link SkillsAdvisor}, which makes one for each request to hold that request's {@link Turn}. The
 * first stage calls {@link #start}, {@link #finish} and {@link #commit}, outside the tool loop.
 *
 * <p>As an advisor it runs just before the model in every tool round. What it adds is therefore seen by neither chat
 * memory nor the tool loop's history, and is never stored or sent twice.
 */
final class PromptAdvisor implements CallAdvisor, StreamAdvisor, AutoCloseable {

    private final AdvisorSettings settings;
    private final ChatClientRequest original;
    private final TurnParameters parameters;
    private final ObservationRegistry observations;

    private final boolean enabled;
    private final Turn turn;
    private final TurnTools tools;
    private final @Nullable MemoryGuard guard;
    private final @Nullable Advisor toolLoop;

    private volatile boolean firstRound = true;
    private volatile @Nullable String conversation;

    /** Whether the latest request offered tools, and all of them were ours. */
    private volatile boolean onlyOurTools;

    private volatile LatestReply latest = new LatestReply();

    PromptAdvisor(
            AdvisorSettings settings,
            SkillAudience audience,
            ChatClientRequest original,
            List<? extends Advisor> chain,
            ObservationRegistry observations) {
        this.settings = settings;
        this.original = original;
        this.parameters = new TurnParameters(new HashMap<>(original.context()));
        this.observations = observations;
        this.enabled = parameters.isEnabled();
        this.toolLoop = first(ToolAdvisor.class, chain);
        this.turn = settings.agent().turn(audience.tenantId(), audience.views(), parameters);
        this.tools = new TurnTools(turn, settings.tied(), enabled);
        Advisor memory = first(MemoryAdvisor.class, chain);
        this.guard = memory == null ? null : new MemoryGuard(turn, memory);
        // Other memories may put the history in the system message, and inside the tool loop one long turn empties a
        // window.
        if (!(memory instanceof MessageChatMemoryAdvisor)
                || (toolLoop != null && toolLoop.getOrder() <= memory.getOrder())) {
            turn.keepFiles();
        }
    }

    private static @Nullable Advisor first(Class<?> type, List<? extends Advisor> chain) {
        return chain.stream().filter(type::isInstance).findFirst().orElse(null);
    }

    /** Returns the advisors to add to the request's chain. */
    List<Advisor> advisors() {
        List<Advisor> advisors = new ArrayList<>(List.of(this));
        if (guard != null) {
            advisors.add(guard.advisor());
        }
        if (toolLoop != null) {
            advisors.addAll(tools.advisorsAround(toolLoop));
        }
        return advisors;
    }

    /** Applies the request's parameters, ahead of any advisor that could change the user's message or store it. */
    ChatClientRequest start() {
        joinConversation(original);
        turn.typed(requireNonNullElse(original.prompt().getUserMessage().getText(), ""));
        if (guard == null) {
            turn.withoutHistory();
        } else {
            turn.memory(guard.memoryName());
        }
        turn.applicationTools(TurnTools.describe(TurnTools.of(original.prompt().getOptions())));
        if (enabled) {
            parameters.loadInto(turn, TurnEvents::opener);
        }
        return original;
    }

    /** Any advisor may set the conversation's id, so it is read again in each round. */
    private void joinConversation(ChatClientRequest request) {
        String id = conversationId(request);
        if (id != null) {
            conversation = id;
            turn.conversation(id);
        }
        turn.listener(new TurnEvents(settings.registry(), settings.events(), observations, turn.tenant(), id));
    }

    static @Nullable String conversationId(ChatClientRequest request) {
        String id = Objects.toString(request.context().get(ChatMemory.CONVERSATION_ID), "");
        return id.isBlank() ? null : id;
    }

    /** Completes a response on its way to the caller. */
    ChatClientResponse finish(ChatClientResponse response) {
        ChatResponse reply = response.chatResponse();
        if (reply != null) {
            latest.toCaller(reply);
        }
        ChatClientResponse whole = reply == null || latest.echoes.isEmpty()
                ? response
                : withResults(
                        response,
                        reply,
                        Stream.concat(reply.getResults().stream(), latest.echoes.stream())
                                .toList());
        return enabled
                ? whole.mutate().context(TurnParameters.USAGE, turn.usage()).build()
                : whole;
    }

    /** Keeps the loaded skills for later turns, now that the request has ended without an error. */
    void commit() {
        if (latest.isAnswer()) {
            turn.commit();
        }
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        ChatClientRequest sent = round(request);
        ChatClientResponse response;
        try {
            response = received(chain.nextCall(sent));
        } catch (RuntimeException e) {
            throw explained(e);
        }
        ChatResponse reply = response.chatResponse();
        List<Generation> echoes = enabled && reply != null ? ClaudeThinking.echoes(reply) : List.of();
        // Echoes beside tool calls are dropped, since the caller never sees that reply.
        latest.echoes = reply != null && !reply.hasToolCalls() ? echoes : List.of();
        return reply == null || echoes.isEmpty()
                ? response
                : withResults(response, reply, reply.getResults().subList(0, 1));
    }

    private static ChatClientResponse withResults(
            ChatClientResponse response, ChatResponse reply, List<Generation> results) {
        return response.mutate()
                .chatResponse(new ChatResponse(results, reply.getMetadata()))
                .build();
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return mayBlock(Flux.deferContextual(context -> chain.nextStream(inTrace(context, () -> round(request)))
                        .onErrorMap(RuntimeException.class, this::explained)))
                .map(this::received);
    }

    private RuntimeException explained(RuntimeException error) {
        return onlyOurTools ? ProviderOptions.blameTools(error) : error;
    }

    /** Skills are read from disk, and the loaded ones may be in a database, which an event loop must not wait for. */
    static <T> Flux<T> mayBlock(Flux<T> work) {
        return Schedulers.isInNonBlockingThread() ? work.subscribeOn(Schedulers.boundedElastic()) : work;
    }

    /** A stream keeps its current observation in Reactor's context, and not on the thread. */
    static <T> T inTrace(ContextView context, Supplier<T> work) {
        Observation current = context.<Observation>getOrEmpty(ObservationThreadLocalAccessor.KEY)
                .orElse(Observation.NOOP);
        try (Observation.Scope ignored = current.openScope()) {
            return work.get();
        }
    }

    /** Looks at a response from the model, and marks it for the memory and for a pause. */
    private ChatClientResponse received(ChatClientResponse response) {
        ChatResponse reply = response.chatResponse();
        if (reply == null) {
            return response;
        }
        latest.fromModel(reply);
        tools.expectCalls(reply, settings.resolvableTools());
        Map<String, Object> marks = new HashMap<>(guard == null ? Map.of() : guard.mark());
        if (MessageParts.PRESENT && enabled && turn.canCallTools() && reply.hasToolCalls()) {
            marks.putAll(
                    PausedTurn.of(turn, settings, conversation, latest.calls).asMetadata());
        }
        return marks.isEmpty()
                ? response
                : withResults(
                        response,
                        reply,
                        reply.getResults().stream()
                                .map(result -> marked(result, marks))
                                .toList());
    }

    private static Generation marked(Generation result, Map<String, Object> marks) {
        return new Generation(
                (AssistantMessage) ChatMessages.withMetadata(result.getOutput(), marks), result.getMetadata());
    }

    /** Returns the request to send in this round, with the turn's text and the tools that it offers now. */
    private ChatClientRequest round(ChatClientRequest request) {
        requireSameParameters(request);
        joinConversation(request);
        ChatOptions options = request.prompt().getOptions();
        ProviderOptions provider = new ProviderOptions(options);
        List<Message> history = request.prompt().getInstructions();
        history = guard == null ? history : guard.ownMessages(history);
        if (firstRound) {
            firstRound = false;
            resumeIfPaused(history);
            omitToolsIfRuledOut(provider, request);
        }
        latest = new LatestReply();

        ChatMessages messages =
                new ChatMessages(provider.isAnthropic() ? ClaudeThinking.withoutEmptyReplies(history) : history);
        Turn.Round round = turn.prepare(messages.plain());
        if (options instanceof ToolCallingChatOptions calling && toolLoop != null) {
            List<ToolCallback> offered = tools.offered(options, round, provider.needsStrictSchemas());
            onlyOurTools = !offered.isEmpty() && offered.size() == round.tools().size();
            options = offered.equals(TurnTools.of(options))
                    ? options
                    : calling.mutate().toolCallbacks(offered).build();
        }
        List<Message> sent =
                messages.with(round, (tool, text) -> provider.isGemini() ? tools.asJson(tool, text) : text);
        return withPrompt(request, new Prompt(sent, new ProviderOptions(options).withRoomFor(messages.plain(), round)));
    }

    /** The results of a confirmed reply arrive in a request of their own, and that reply says which skills were in force. */
    private void resumeIfPaused(List<Message> history) {
        if (enabled && history.size() > 1 && history.get(history.size() - 1) instanceof ToolResponseMessage) {
            PausedTurn.in(history.get(history.size() - 2))
                    .filter(paused -> Objects.equals(paused.tenant(), turn.tenant()))
                    .ifPresent(paused -> turn.resume(paused.inForce()));
        }
    }

    /**
     * Every provider's options can hold tools. Other options are a stand-in's, such as a lambda that echoes its prompt,
     * and that still gets the list. An application with no tool loop runs tool calls itself, and would not know ours.
     */
    private void omitToolsIfRuledOut(ProviderOptions provider, ChatClientRequest request) {
        if (provider.options() instanceof ToolCallingChatOptions options) {
            Optional<NoTools> reason =
                    toolLoop == null ? Optional.of(NoTools.NO_TOOL_LOOP) : provider.noTools(request.context());
            reason.ifPresent(found ->
                    turn.omitTools(found, !TurnTools.withoutOurs(options).isEmpty()));
        }
    }

    @SuppressWarnings("NullAway") // The record's accessor allows null values, but its constructor is not annotated to.
    static ChatClientRequest withPrompt(ChatClientRequest request, Prompt prompt) {
        return new ChatClientRequest(prompt, request.context());
    }

    /** Ignoring a late change would silently serve the wrong skills. */
    private void requireSameParameters(ChatClientRequest request) {
        for (String parameter : TurnParameters.SET_BY_CALLER) {
            Object now = request.context().get(parameter);
            if (enabled && now != null && !now.equals(parameters.values().get(parameter))) {
                throw new IllegalStateException(
                        "An advisor set " + parameter + " after the skills were chosen. Set it"
                                + " on the request, in a SkillAudienceResolver, or in an advisor ordered before SkillsAdvisor.ORDER.");
            }
        }
    }

    @Override
    public void close() {
        turn.close();
    }

    @Override
    public String getName() {
        return "SkillsPromptAdvisor";
    }

    @Override
    public int getOrder() {
        return SkillsAdvisor.PROMPT_ORDER;
    }
}
