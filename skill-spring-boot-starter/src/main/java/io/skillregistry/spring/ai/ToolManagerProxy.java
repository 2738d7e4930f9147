package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillView;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.internal.TurnEvents;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.ReflectionUtils;

/**
 * Wraps a {@link ToolCallingManager}. It is a proxy, because Spring AI 2.1 added a method to that interface.
 *
 * <p>When the application resumes a reply that waited for confirmation, the prompt lacks our tools, so they are added for
 * a new {@link Turn}. And a skill may need more commands than Spring AI's default limit of 40 calls, so the calls that
 * {@link TurnTools#MAX_CALLS} bounds are kept out of that count.
 */
final class ToolManagerProxy implements InvocationHandler {

    private final ToolCallingManager delegate;
    private final Supplier<AdvisorSettings> settings;
    private final boolean ownLimit;

    private ToolManagerProxy(ToolCallingManager delegate, Supplier<AdvisorSettings> settings, boolean ownLimit) {
        this.delegate = delegate;
        this.settings = settings;
        this.ownLimit = ownLimit;
    }

    static ToolCallingManager around(
            ToolCallingManager delegate, Supplier<AdvisorSettings> settings, boolean ownLimit) {
        return (ToolCallingManager) Proxy.newProxyInstance(
                ToolCallingManager.class.getClassLoader(),
                new Class<?>[] {ToolCallingManager.class},
                new ToolManagerProxy(delegate, settings, ownLimit));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) {
        if (arguments == null || !method.getName().equals("executeToolCalls")) {
            return ReflectionUtils.isEqualsMethod(method)
                    ? proxy == requireNonNull(arguments)[0]
                    : ReflectionUtils.invokeMethod(method, delegate, arguments == null ? new Object[0] : arguments);
        }
        Function<Prompt, ToolExecutionResult> execute = prompt -> {
            arguments[0] = prompt;
            return (ToolExecutionResult) requireNonNull(ReflectionUtils.invokeMethod(method, delegate, arguments));
        };
        Prompt prompt = (Prompt) arguments[0];
        List<ToolCallback> given = TurnTools.of(prompt.getOptions());
        TurnTools running = TurnTools.among(given).orElse(null);
        if (running != null) {
            return ownLimit ? uncounted(prompt, running, execute) : execute.apply(prompt);
        }
        return ((ChatResponse) arguments[1])
                .getResults().stream()
                        .map(Generation::getOutput)
                        .filter(AssistantMessage::hasToolCalls)
                        .findFirst()
                        .flatMap(reply -> PausedTurn.in(reply)
                                .filter(paused -> !paused.tools().isEmpty())
                                .map(paused -> resume(paused, reply, prompt, given, execute)))
                        .orElseGet(() -> execute.apply(prompt));
    }

    /** Runs the calls with a history that lacks the built-in tools' results, which is what Spring AI counts. */
    private static ToolExecutionResult uncounted(
            Prompt prompt, TurnTools tools, Function<Prompt, ToolExecutionResult> execute) {
        List<Message> messages = prompt.getInstructions();
        List<Message> counted = new ArrayList<>();
        int hidden = 0;
        for (Message message : messages) {
            if (message instanceof ToolResponseMessage results) {
                List<ToolResponse> kept = new ArrayList<>();
                for (ToolResponse result : results.getResponses()) {
                    if (!tools.isBuiltIn(result.name()) || hidden++ >= TurnTools.MAX_CALLS) {
                        kept.add(result);
                    }
                }
                counted.add(ToolResponseMessage.builder().responses(kept).build());
            } else {
                hidden = message instanceof UserMessage ? 0 : hidden;
                counted.add(message);
            }
        }
        if (hidden == 0) {
            return execute.apply(prompt);
        }
        ToolExecutionResult result = execute.apply(new Prompt(counted, prompt.getOptions()));
        return ToolExecutionResult.builder()
                .conversationHistory(Stream.concat(
                                messages.stream(),
                                result.conversationHistory().stream().skip(counted.size()))
                        .toList())
                .returnDirect(result.returnDirect())
                .build();
    }

    /** Runs the confirmed calls in a turn of their own, since the paused turn has ended, perhaps on another replica. */
    private ToolExecutionResult resume(
            PausedTurn paused,
            AssistantMessage reply,
            Prompt prompt,
            List<ToolCallback> given,
            Function<Prompt, ToolExecutionResult> execute) {
        AdvisorSettings advisor = settings.get();
        if (!paused.tied().stream().allMatch(advisor::isTied)) {
            throw new IllegalStateException(
                    "The reply calls " + paused.tied() + ", which another SkillsAdvisor ties to skills."
                            + " Resume it with that advisor's toolCallingManager(manager).");
        }
        SkillView visible = advisor.registry().filter(skill -> paused.visible().contains(skill.fullName()));
        try (Turn turn = advisor.agent().turn(paused.tenant(), List.of(visible))) {
            Optional.ofNullable(paused.conversation()).ifPresent(turn::conversation);
            // A tied tool that the application passes itself would run without its skill, so ours takes its place.
            List<ToolCallback> own = given.stream()
                    .filter(tool ->
                            !paused.tools().contains(tool.getToolDefinition().name()))
                    .toList();
            turn.applicationTools(TurnTools.describe(own))
                    .toolCalls(true)
                    .listener(new TurnEvents(
                            advisor.registry(),
                            advisor.events(),
                            advisor.observations(),
                            paused.tenant(),
                            paused.conversation()))
                    .resume(paused.inForce());
            TurnTools tools = new TurnTools(turn, advisor.tied(), true);
            ToolCallingChatOptions options = prompt.getOptions() instanceof ToolCallingChatOptions calling
                    ? calling
                    : ToolCallingChatOptions.builder().build();
            ToolExecutionResult result = execute.apply(new Prompt(
                    prompt.getInstructions(),
                    options.mutate()
                            .toolCallbacks(tools.addTo(own, paused.tools()))
                            .build()));
            turn.commit();
            // The request that follows may have no conversation id, and then learns from the reply what it loaded.
            reply.getMetadata()
                    .putAll(PausedTurn.of(turn, advisor, paused.conversation(), reply.getToolCalls())
                            .asMetadata());
            return result;
        }
    }
}
