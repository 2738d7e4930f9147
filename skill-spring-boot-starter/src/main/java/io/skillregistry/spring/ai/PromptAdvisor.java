package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.skillregistry.agent.Turn;
import io.skillregistry.agent.TurnParameters;
import io.skillregistry.spring.internal.TurnEvents;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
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
    private final Map<String, @Nullable Object> parameters;
    private final ObservationRegistry observations;
    private final @Nullable String tenant;
    private final boolean enabled;
    private final Turn turn;
    private final TurnTools tools;

    /**
     * The results that only repeat Claude's thinking. Chat memory would store each as a message, and so fill its window
     * and lose the cached start of the conversation early. They are therefore held back until memory has run.
     */
    private volatile List<Generation> heldBack = List.of();

    /** Whether any reply has held more than blank text. A refusal, for one, comes as an empty reply and not an error. */
    private volatile boolean answered;

    /** The audience is null for a request that opts out, whose history must still be made fit to send. */
    PromptAdvisor(
            AdvisorSettings settings,
            @Nullable SkillAudience audience,
            ChatClientRequest original,
            ObservationRegistry observations) {
        this.settings = settings;
        this.original = original;
        this.parameters = new HashMap<>(original.context());
        this.observations = observations;
        this.enabled = audience != null;
        this.tenant = audience == null ? null : audience.tenantId();
        this.turn = audience == null
                ? settings.agent().turnWithoutSkills()
                : settings.agent().turn(tenant, audience.views());
        this.tools = new TurnTools(turn, settings.tied(), tenant, enabled);
    }

    /** Applies the request's parameters, and returns it with every tool that it could come to need. */
    ChatClientRequest start(List<? extends Advisor> chain) {
        joinConversation(original);
        turn.typed(requireNonNullElse(original.prompt().getUserMessage().getText(), ""));
        if (chain.stream().noneMatch(MemoryAdvisor.class::isInstance)) {
            turn.withoutHistory();
        }
        ToolCallingChatOptions options =
                original.prompt().getOptions() instanceof ToolCallingChatOptions calling ? calling : null;
        turn.applicationTools(
                options == null
                        ? List.of()
                        : tools(options).stream().map(TurnTools::describe).toList());
        TurnParameters given = new TurnParameters(parameters);
        if (enabled) {
            given.loadInto(turn, TurnEvents::opener);
        }
        given.toolCalls().ifPresent(turn::toolCalls);
        // An application that runs tool calls itself would not know ours.
        boolean hasToolLoop = chain.stream().anyMatch(ToolAdvisor.class::isInstance);
        if (options == null || !hasToolLoop || !turn.canCallTools()) {
            return original;
        }
        ChatOptions withOurs =
                options.mutate().toolCallbacks(tools.addTo(tools(options))).build();
        return withPrompt(original, new Prompt(original.prompt().getInstructions(), withOurs));
    }

    /** Any advisor may set the conversation's id, so it is read again in each round. */
    private void joinConversation(ChatClientRequest request) {
        String id = Objects.toString(request.context().get(ChatMemory.CONVERSATION_ID), "");
        if (enabled && !id.isBlank()) {
            turn.conversation(id);
        }
        turn.listener(
                new TurnEvents(settings.registry(), settings.events(), observations, tenant, id.isBlank() ? null : id));
    }

    /** Completes a response on its way to the caller. */
    ChatClientResponse finish(ChatClientResponse response) {
        ChatResponse reply = response.chatResponse();
        ChatClientResponse whole = reply == null || heldBack.isEmpty()
                ? response
                : withResults(
                        response,
                        reply,
                        Stream.concat(reply.getResults().stream(), heldBack.stream())
                                .toList());
        return enabled
                ? whole.mutate().context(TurnParameters.USAGE, turn.usage()).build()
                : whole;
    }

    /** Keeps the loaded skills for later turns, now that the request has ended without an error. */
    void commit() {
        if (answered) {
            turn.commit();
        }
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        ChatClientResponse response = received(chain.nextCall(round(request)));
        ChatResponse reply = response.chatResponse();
        List<Generation> echoes = enabled && reply != null ? ClaudeThinking.echoes(reply) : List.of();
        heldBack = reply != null && !reply.hasToolCalls() ? echoes : List.of();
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
        return mayBlock(Flux.deferContextual(context -> chain.nextStream(inTrace(context, () -> round(request)))))
                .map(this::received);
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

    private ChatClientResponse received(ChatClientResponse response) {
        ChatResponse reply = response.chatResponse();
        if (reply != null) {
            tools.expectCalls(reply, settings.resolvableTools());
            answered = answered
                    || !reply.getResults().stream().map(Generation::getOutput).allMatch(ChatMessages::isEmpty);
        }
        return response;
    }

    /** Returns the request to send in this round, with the turn's text and the tools that it offers now. */
    private ChatClientRequest round(ChatClientRequest request) {
        List.of(SkillsAdvisor.TENANT, SkillsAdvisor.VIEW, SkillsAdvisor.LOAD, SkillsAdvisor.FILES, SkillsAdvisor.TOOLS)
                .forEach(parameter -> requireUnchanged(request, parameter));
        joinConversation(request);
        ChatMessages messages = new ChatMessages(request.prompt().getInstructions());
        Turn.Round round = turn.prepare(messages.plain());
        ChatOptions options = request.prompt().getOptions();
        // Google's client is an optional library, so its options are recognised by the name of their class.
        boolean gemini = options != null && options.getClass().getName().contains(".google.genai.");
        if (options instanceof ToolCallingChatOptions calling && !tools(calling).isEmpty()) {
            options = calling.mutate()
                    .toolCallbacks(tools.offered(tools(calling), round))
                    .build();
        }
        return withPrompt(
                request,
                new Prompt(messages.with(round, (tool, text) -> gemini ? tools.asJson(tool, text) : text), options));
    }

    @SuppressWarnings("NullAway") // The record's accessor allows null values, but its constructor is not annotated to.
    private static ChatClientRequest withPrompt(ChatClientRequest request, Prompt prompt) {
        return new ChatClientRequest(prompt, request.context());
    }

    /** Ignoring a late change would silently serve the wrong skills. */
    private void requireUnchanged(ChatClientRequest request, String parameter) {
        Object now = request.context().get(parameter);
        if (enabled && now != null && !now.equals(parameters.get(parameter))) {
            throw new IllegalStateException("An advisor set " + parameter + " after the skills were chosen. Set it on"
                    + " the request, in a SkillAudienceResolver, or in an advisor ordered before SkillsAdvisor.ORDER.");
        }
    }

    private static List<ToolCallback> tools(ToolCallingChatOptions options) {
        return requireNonNullElse(options.getToolCallbacks(), List.of());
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
