package io.skillregistry.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agent.tool.SearchBehavior;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProviderResult;
import io.skillregistry.Skill;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.agent.TurnParameters;
import io.skillregistry.langchain4j.SkillsAiServices.TiedTool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of an AI Service's method, served by one {@link Turn}. It must not keep the {@link InvocationContext}: that
 * holds the id under which {@link ServiceBuilder} keeps this object weakly, so neither would ever be collected.
 */
final class ServiceCall {

    final Turn turn;

    /** Whether {@link MemoryGuard} has yet to check who owns the stored history. */
    volatile boolean needsOwnerCheck;

    /** False if the call opts out. It still has a turn, which takes skills' text out of the history. */
    private final boolean enabled;

    private final SkillsAiServices skills;
    private final InvocationParameters parameters;
    private final AtomicBoolean started = new AtomicBoolean();
    private final Map<String, ToolSpecification> tiedByName = new LinkedHashMap<>();

    /** A stream goes on in other threads, which do not have the caller's observation. */
    private final Executor trace;

    /** Whether the latest reply was an answer. A refusal, for one, comes as an empty reply and not an error. */
    private volatile boolean answered;

    ServiceCall(SkillsAiServices skills, InvocationContext invocation, @Nullable String conversation) {
        this.skills = skills;
        this.parameters = invocation.invocationParameters();
        this.trace = skills.observer.trace();
        TurnParameters given = new TurnParameters(Map.copyOf(parameters.asMap()));
        this.enabled = given.isEnabled();
        String tenant = given.tenant().orElseGet(() -> resolveTenant(invocation, conversation != null));
        this.turn = skills.agent.turn(tenant, given.views(), given);
        skills.observer.listener(turn.tenant(), conversation).ifPresent(turn::listener);
        parameters.asMap().remove(TurnParameters.USAGE);
        try {
            needsOwnerCheck =
                    conversation != null && turn.conversation(conversation).claimConversation(conversation);
            if (enabled) {
                given.loadInto(turn, skills.observer::opener);
            }
        } catch (RuntimeException e) {
            turn.close();
            throw e;
        }
    }

    /** A call that opts out needs no tenant, but one that has a tenant must stay out of the others' memories. */
    private @Nullable String resolveTenant(InvocationContext invocation, boolean hasMemory) {
        if (skills.tenantResolver == null || (!enabled && !hasMemory)) {
            return null;
        }
        try {
            return Optional.ofNullable(skills.tenantResolver.apply(invocation))
                    .orElseThrow(() -> new IllegalStateException(
                            "The call has no tenant. Pass the parameter SkillsAiServices.TENANT."));
        } catch (RuntimeException e) {
            if (enabled) {
                throw e;
            }
            return null;
        }
    }

    /**
     * Notes the user's message as it was typed, and returns the tied tools. Each round offers only those that are granted.
     *
     * @param ownTools the names of the service's own tools, which win, since LangChain4j refuses two tools of one name
     */
    ToolProviderResult start(InvocationContext invocation, Set<String> ownTools) {
        Optional.ofNullable(invocation.originalUserMessage())
                .map(ChatRequests::text)
                .ifPresent(turn::typed);

        ToolProviderResult.Builder tools = ToolProviderResult.builder();
        for (TiedTool tied : enabled && turn.canCallTools() ? skills.tied : List.<TiedTool>of()) {
            String name = tied.tool().name();
            if (!ownTools.contains(name)
                    && tiedByName.putIfAbsent(name, tied.tool().toolSpecification()) == null) {
                // Tool search would name a tool that is not granted. It skips those that count as visible already.
                ToolSpecification unsearchable = tied.tool().toolSpecification().toBuilder()
                        .addMetadata(ToolSpecification.METADATA_SEARCH_BEHAVIOR, SearchBehavior.ALWAYS_VISIBLE)
                        .build();
                tools.add(tied.tool().toBuilder()
                        .toolSpecification(unsearchable)
                        .toolExecutor(new Guard())
                        .build());
            }
        }
        return tools.build();
    }

    /** Returns the request to send, with the turn's text and the tools that it offers now. */
    ChatRequest prepare(ChatRequest request, ProviderOptions provider) {
        List<ToolSpecification> tools = new ArrayList<>(requireNonNullElse(request.toolSpecifications(), List.of()));
        tools.removeIf(tool -> tiedByName.containsKey(tool.name()));
        turn.applicationTools(tools.stream().map(ChatRequests::describe).toList());
        if (enabled && !started.getAndSet(true)) {
            trace.execute(() -> provider.noTools(request.parameters())
                    .ifPresent(reason -> turn.omitTools(reason, !tools.isEmpty())));
        }
        Turn.Round round = traced(() -> turn.prepare(ChatRequests.plain(request.messages())));
        round.tools()
                .forEach(tool -> tools.add(
                        tiedByName.containsKey(tool.name())
                                ? tiedByName.get(tool.name())
                                : ChatRequests.specification(tool)));

        return ChatRequests.with(request, round, tools, provider);
    }

    void received(ChatResponse response) {
        AiMessage reply = response.aiMessage();
        answered = response.finishReason() != FinishReason.CONTENT_FILTER
                && (!ChatRequests.text(reply).isBlank()
                        || reply.hasToolExecutionRequests()
                        || !reply.images().isEmpty()
                        || !reply.audios().isEmpty());
    }

    /** Ends a call that did not fail. The loaded skills are kept for later turns if the model has answered. */
    void complete(@Nullable Object returned) {
        turn.close();
        if (answered) {
            turn.commit();
        }
        if (enabled && returned instanceof Result<?> result) {
            SkillsAiServices.USAGE_BY_RESULT.put(result, turn.usage());
        }
    }

    /** Returns the result of a built-in tool, or advice for a tool that a skill made the model expect. */
    Optional<ToolExecutionResultMessage> answer(ToolExecutionRequest request) {
        if (!turn.handles(request.name())) {
            return Optional.empty();
        }
        Tool.Result result = run(request);
        return Optional.of(ToolExecutionResultMessage.builder()
                .id(request.id())
                .toolName(request.name())
                .text(result.text())
                .isError(result.failed())
                .build());
    }

    private Tool.Result run(ToolExecutionRequest request) {
        return traced(() -> turn.call(request.name(), requireNonNullElse(request.arguments(), "")));
    }

    /** Runs a step in the caller's trace, and then shows the caller the usage so far. */
    private <R> R traced(Supplier<R> step) {
        try {
            AtomicReference<R> result = new AtomicReference<>();
            trace.execute(() -> result.set(step.get()));
            return requireNonNull(result.get());
        } finally {
            if (enabled) {
                parameters.put(TurnParameters.USAGE, turn.usage());
            }
        }
    }

    /** Runs a tied tool only while one of its skills is in force. */
    private final class Guard implements ToolExecutor {

        @Override
        public ToolExecutionResult executeWithContext(ToolExecutionRequest request, InvocationContext invocation) {
            for (TiedTool tied : skills.tied) {
                Skill skill = tied.tool().name().equals(request.name())
                        ? turn.skillInForce(tied.pattern()).orElse(null)
                        : null;
                if (skill != null) {
                    return execute(tied.tool().toolExecutor(), request, invocation, skill);
                }
            }
            return ToolExecutionResult.builder()
                    .isError(true)
                    .resultText(run(request).text())
                    .build();
        }

        /** The tool gets a copy of the parameters, since the caller may use them again for another tenant. */
        private ToolExecutionResult execute(
                ToolExecutor tool, ToolExecutionRequest request, InvocationContext invocation, Skill skill) {
            Map<String, Object> values = new HashMap<>(parameters.asMap());
            values.put(SkillsAiServices.SKILL, skill);
            values.compute(SkillsAiServices.TENANT, (key, old) -> turn.tenant());
            InvocationParameters copy = new InvocationParameters(values);
            try {
                return tool.executeWithContext(
                        request,
                        invocation.toBuilder().invocationParameters(copy).build());
            } finally {
                copy.asMap().entrySet().stream()
                        .filter(written -> !written.getValue().equals(values.get(written.getKey())))
                        .forEach(written -> parameters.put(written.getKey(), written.getValue()));
            }
        }

        @Override
        public CompletableFuture<ToolExecutionResult> executeAsync(
                ToolExecutionRequest request, InvocationContext invocation) {
            return CompletableFuture.supplyAsync(() -> executeWithContext(request, invocation), Runnable::run);
        }

        @Override
        public String execute(ToolExecutionRequest request, Object memoryId) {
            InvocationContext invocation =
                    InvocationContext.builder().chatMemoryId(memoryId).build();
            return executeWithContext(request, invocation).resultText();
        }
    }
}
