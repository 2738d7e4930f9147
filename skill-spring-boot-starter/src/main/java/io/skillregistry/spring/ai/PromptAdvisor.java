package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.agent.TurnParameters;
import io.skillregistry.spring.ai.ProviderRules.NoTools;
import io.skillregistry.spring.internal.TurnEvents;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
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
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolExecutionResult;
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

    /** The reasons that providers give for a reply that a content filter or a refusal has stopped. */
    private static final Pattern FILTERED =
            Pattern.compile("(?i).*(filter|safety|recitation|prohibited|spii|blocklist|refusal|guardrail).*");

    /** The reasons with which Spring AI's tool loop ends a turn itself. */
    private static final Set<String> ENDED_BY_LOOP = Set.of(ToolExecutionResult.FINISH_REASON, "toolCallLimitExceeded");

    private final AdvisorSettings settings;
    private final ChatClientRequest original;
    private final Map<String, @Nullable Object> parameters;
    private final ObservationRegistry observations;
    private final @Nullable String tenant;
    private final boolean enabled;
    private final Turn turn;
    private final TurnTools tools;
    private final @Nullable MemoryGuard guard;
    private final boolean hasToolLoop;
    private final boolean hasToolSearch;
    private final boolean hasMemory;
    private volatile boolean firstRound = true;
    private volatile @Nullable String conversation;

    /** Whether the latest request offered tools, and all of them were ours. */
    private volatile boolean onlyOurTools;

    /**
     * The results that only repeat Claude's thinking. Chat memory would store each as a message, and so fill its window
     * and lose the cached start of the conversation early. They are therefore held back until memory has run.
     */
    private volatile List<Generation> heldBack = List.of();

    /** Whether the latest reply was an answer. A refusal, for one, comes as an empty reply and not an error. */
    private volatile boolean answered;

    /** Whether the latest reply called a tool, so that the turn is answered only if the caller gets to see that. */
    private volatile boolean midway;

    private volatile boolean filtered;

    /** The latest reply's tool calls, which a stream may spread over several responses. */
    private final List<ToolCall> calls = new CopyOnWriteArrayList<>();

    /** A request that opts out has one too, since its history must still be made fit to send. */
    PromptAdvisor(
            AdvisorSettings settings,
            SkillAudience audience,
            ChatClientRequest original,
            List<? extends Advisor> chain,
            ObservationRegistry observations) {
        this.settings = settings;
        this.original = original;
        this.parameters = new HashMap<>(original.context());
        this.observations = observations;
        this.enabled = new TurnParameters(parameters).isEnabled();
        this.tenant = audience.tenantId() != null ? audience.tenantId() : SkillAgent.tenantOf(audience.views());
        this.hasToolLoop = chain.stream().anyMatch(ToolAdvisor.class::isInstance);
        this.hasToolSearch =
                chain.stream().anyMatch(advisor -> advisor.getClass().getName().contains("ToolSearch"));
        Advisor memory = chain.stream()
                .filter(MemoryAdvisor.class::isInstance)
                .findFirst()
                .orElse(null);
        this.hasMemory = memory != null;
        this.guard = memory != null && (enabled || tenant != null)
                ? new MemoryGuard(settings.agent(), tenant, memory)
                : null;
        this.turn = enabled
                ? settings.agent().turn(tenant, audience.views())
                : settings.agent().turnWithoutSkills();
        this.tools = new TurnTools(turn, settings.tied(), tenant, enabled);
    }

    /** Returns the advisors to add to the request's chain. */
    List<Advisor> advisors() {
        return guard == null ? List.of(this) : List.of(guard, this);
    }

    /** Applies the request's parameters, and returns it with every tool that it could come to need. */
    ChatClientRequest start() {
        joinConversation(original);
        turn.typed(requireNonNullElse(original.prompt().getUserMessage().getText(), ""));
        if (!hasMemory) {
            turn.withoutHistory();
        }
        ToolCallingChatOptions options =
                original.prompt().getOptions() instanceof ToolCallingChatOptions calling ? calling : null;
        turn.applicationTools(
                options == null
                        ? List.of()
                        : TurnTools.of(options).stream()
                                .map(TurnTools::describe)
                                .toList());
        TurnParameters given = new TurnParameters(parameters);
        if (enabled) {
            given.loadInto(turn, TurnEvents::opener);
        }
        given.toolCalls().ifPresent(turn::toolCalls);
        // Tool search would index our tools, and so name those that are not granted. They join in each round instead.
        if (options == null || !hasToolLoop || hasToolSearch || !turn.canCallTools()) {
            return original;
        }
        ChatOptions withOurs = options.mutate()
                .toolCallbacks(tools.addTo(TurnTools.of(options), Set.of()))
                .build();
        return withPrompt(original, new Prompt(original.prompt().getInstructions(), withOurs));
    }

    /** Any advisor may set the conversation's id, so it is read again in each round. */
    private void joinConversation(ChatClientRequest request) {
        String id = Objects.toString(request.context().get(ChatMemory.CONVERSATION_ID), "");
        if (enabled && !id.isBlank()) {
            conversation = id;
            turn.conversation(id);
        }
        turn.listener(
                new TurnEvents(settings.registry(), settings.events(), observations, tenant, id.isBlank() ? null : id));
    }

    /** Completes a response on its way to the caller. */
    ChatClientResponse finish(ChatClientResponse response) {
        ChatResponse reply = response.chatResponse();
        if (reply != null) {
            filtered = filtered || finishReasons(reply).anyMatch(FILTERED.asMatchPredicate());
            if (reply.hasToolCalls() || finishReasons(reply).anyMatch(ENDED_BY_LOOP::contains)) {
                midway = false;
            }
        }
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
        if (answered && !midway && !filtered) {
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
        return mayBlock(Flux.deferContextual(context -> chain.nextStream(inTrace(context, () -> round(request)))
                        .onErrorMap(RuntimeException.class, this::explained)))
                .map(this::received);
    }

    private RuntimeException explained(RuntimeException error) {
        return onlyOurTools ? ProviderRules.blameTools(error) : error;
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
        if (reply == null) {
            return response;
        }
        tools.expectCalls(reply, settings.resolvableTools());
        answered = answered
                || !reply.getResults().stream().map(Generation::getOutput).allMatch(ChatMessages::isEmpty);
        midway = midway || reply.hasToolCalls();
        filtered = filtered || finishReasons(reply).anyMatch(FILTERED.asMatchPredicate());
        Map<String, Object> marks = new HashMap<>(guard == null ? Map.of() : guard.mark());
        reply.getResults().forEach(result -> calls.addAll(result.getOutput().getToolCalls()));
        if (MessageParts.PRESENT && enabled && turn.canCallTools() && reply.hasToolCalls()) {
            marks.putAll(
                    OpenTurn.of(turn, settings, tenant, conversation, calls).asMetadata());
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
        AssistantMessage copy = (AssistantMessage)
                new Prompt(result.getOutput()).copy().getInstructions().get(0);
        copy.getMetadata().putAll(marks);
        return new Generation(copy, result.getMetadata());
    }

    private static Stream<String> finishReasons(ChatResponse reply) {
        return reply.getResults().stream()
                .map(result -> requireNonNullElse(result.getMetadata().getFinishReason(), ""));
    }

    /** Returns the request to send in this round, with the turn's text and the tools that it offers now. */
    private ChatClientRequest round(ChatClientRequest request) {
        List.of(SkillsAdvisor.TENANT, SkillsAdvisor.VIEW, SkillsAdvisor.LOAD, SkillsAdvisor.FILES, SkillsAdvisor.TOOLS)
                .forEach(parameter -> requireUnchanged(request, parameter));
        joinConversation(request);
        if (firstRound) {
            firstRound = false;
            begin(request);
        }
        answered = false;
        midway = false;
        filtered = false;
        calls.clear();
        ChatOptions options = request.prompt().getOptions();
        ProviderRules provider = new ProviderRules(options);
        List<Message> history = request.prompt().getInstructions();
        ChatMessages messages =
                new ChatMessages(provider.isAnthropic() ? ClaudeThinking.withoutSilences(history) : history);
        Turn.Round round = turn.prepare(messages.plain());
        if (options instanceof ToolCallingChatOptions calling && hasToolLoop) {
            List<ToolCallback> held = TurnTools.of(calling);
            if (!round.tools().isEmpty() && !tools.areAllIn(held)) {
                tools.restore(calling);
            }
            List<ToolCallback> offered = tools.offered(held, round, provider.needsStrictSchemas());
            onlyOurTools = !offered.isEmpty() && offered.size() == round.tools().size();
            options = offered.equals(held)
                    ? options
                    : calling.mutate().toolCallbacks(offered).build();
        }
        return withPrompt(
                request,
                new Prompt(
                        messages.with(round, (tool, text) -> provider.isGemini() ? tools.asJson(tool, text) : text),
                        new ProviderRules(options).withRoomFor(messages.plain(), round, settings.logged())));
    }

    /** Settles what depends on the history and the options, as every other advisor has left them. */
    private void begin(ChatClientRequest request) {
        List<Message> history = request.prompt().getInstructions();
        if (guard != null) {
            guard.check(history);
        }
        // The results of a confirmed reply arrive in a request of their own.
        if (enabled && history.size() > 1 && history.get(history.size() - 1) instanceof ToolResponseMessage) {
            OpenTurn.in(history.get(history.size() - 2))
                    .filter(open -> Objects.equals(open.tenant(), tenant))
                    .ifPresent(open -> turn.resume(open.inForce()));
        }
        if (turn.canCallTools()) {
            noTools(request).ifPresent(this::leaveToolsOut);
        }
    }

    private Optional<NoTools> noTools(ChatClientRequest request) {
        if (!(request.prompt().getOptions() instanceof ToolCallingChatOptions options)) {
            // Every provider's options hold tools, so this is a stand-in, such as a lambda that echoes its prompt.
            return Optional.empty();
        }
        if (!hasToolLoop) {
            // An application that runs tool calls itself would not know ours.
            return Optional.of(NoTools.NO_TOOL_LOOP);
        }
        // With tools of its own, or by asking for ours, the application says that its model takes them.
        Optional<NoTools> reason = new ProviderRules(options).noTools(request.context());
        boolean takesTools = !TurnTools.withoutOurs(TurnTools.of(options)).isEmpty()
                || new TurnParameters(parameters).toolCalls().isPresent();
        return reason.filter(found -> found == NoTools.TOOL_CHOICE || !takesTools);
    }

    private void leaveToolsOut(NoTools reason) {
        turn.toolCalls(false);
        if (!turn.skills().listActive().isEmpty()) {
            Observation.start("skills.tools.omitted", observations)
                    .lowCardinalityKeyValue("reason", reason.name().toLowerCase(Locale.ROOT))
                    .stop();
            if (settings.logged().add(reason)) {
                LogFactory.getLog(SkillsAdvisor.class)
                        .warn("A request gets neither the list of skills nor their tools,"
                                + " only slash commands and LOAD. " + reason.why + " This is logged once.");
            }
        }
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
