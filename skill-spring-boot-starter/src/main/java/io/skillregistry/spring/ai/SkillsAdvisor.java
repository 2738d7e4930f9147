package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.TurnParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.DefaultChatClient;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives a {@code ChatClient}'s model the list of active skills, the tools to load them, slash commands, and the skills
 * that its conversation has loaded. The starter adds one to every injected builder; one added by hand takes its place.
 *
 * <p>It works in two stages. At {@link #ORDER} it settles whose skills the request gets. At {@link #PROMPT_ORDER}, in
 * each tool round, it adds the text. A request fails if an advisor between the two changes a parameter of this class. Calls
 * that Spring AI makes itself, as in {@code RewriteQueryTransformer}, get no skills.
 *
 * <p>Safe for any number of threads. A model's mistake or a skill that cannot be read never fails a request. A tenant
 * or view that is invalid or cannot be resolved does, before anything is sent.
 */
public final class SkillsAdvisor implements CallAdvisor, StreamAdvisor {

    /** Advisor parameter: {@code false} leaves skills out of a request, or as a default, out of a client. */
    public static final String ENABLED = TurnParameters.ENABLED;

    /** Advisor parameter: the tenant's id, as a string, a number or a UUID. With it, the resolver is not asked. */
    public static final String TENANT = TurnParameters.TENANT;

    /** Advisor parameter: a {@link SkillView} to keep {@linkplain SkillAudience#within within}. */
    public static final String VIEW = TurnParameters.VIEW;

    /**
     * Advisor parameter: skills to load for this request alone, as a name, a list of names, or a map from names to
     * arguments. The request fails if one of them is unknown or disabled.
     */
    public static final String LOAD = TurnParameters.LOAD;

    /**
     * Advisor parameter: files to put in the working folder of skills' commands, as a map from file names to
     * contents. A content is a {@code byte[]}, a {@code Path}, a {@code Resource} or a {@code MultipartFile}.
     */
    public static final String FILES = TurnParameters.FILES;

    /** Advisor parameter: {@code false} sends neither tools nor the list, for a model that cannot call tools. */
    public static final String TOOLS = TurnParameters.TOOLS;

    /** Ahead of chat memory, which moves a stream off the subscriber's thread, and of the tool loop. */
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 50;

    /** Where the text is added: advisors with a lower order, such as memory and retrieval, never see it. */
    public static final int PROMPT_ORDER = Ordered.LOWEST_PRECEDENCE - 1000;

    static final String NO_AUDIENCE_FIX = "A stream is resolved on the thread that subscribes, where thread-locals may"
            + " be empty: pass the advisor parameter SkillsAdvisor.TENANT. For a request that has no tenant, have the"
            + " SkillAudienceResolver return SkillAudience.shared().";

    final Supplier<AdvisorSettings> settings;
    private final int order;

    private SkillsAdvisor(Supplier<AdvisorSettings> settings, int order) {
        this.settings = settings;
        this.order = order;
    }

    /**
     * Returns what stands for the bean in every injected builder. It looks the bean up at the first request, because a tool
     * that the bean holds may itself inject a builder. It comes later than an advisor added by hand, and so yields to it.
     */
    static SkillsAdvisor lazy(Supplier<SkillsAdvisor> bean) {
        Supplier<AdvisorSettings> lookUp = () -> bean.get().settings.get();
        return new SkillsAdvisor(SingletonSupplier.of(lookUp), ORDER + 1);
    }

    /**
     * Returns which skills the request was offered and used, or nothing if it opted out. In a stream, each response has
     * the usage so far, so take the last.
     */
    public static Optional<SkillUsage> usage(ChatClientResponse response) {
        return response.context().get(TurnParameters.USAGE) instanceof SkillUsage usage
                ? Optional.of(usage)
                : Optional.empty();
    }

    /**
     * Narrows a client or a request to a view that no later {@link #VIEW} replaces, as in {@code
     * defaultAdvisors(SkillsAdvisor.within(view))}. On an injected builder, {@code VIEW} does the same.
     */
    public static Consumer<ChatClient.AdvisorSpec> within(SkillView view) {
        return spec -> spec.param(DefaultViewProxy.newKey(), view);
    }

    /**
     * Returns a manager that can resume a reply which calls this advisor's tools and waits for confirmation, and that lets
     * a turn call the built-in tools 200 times. The starter does this to the manager that Spring Boot makes.
     */
    public ToolCallingManager toolCallingManager(ToolCallingManager delegate) {
        return ToolManagerProxy.around(delegate, settings, true);
    }

    /** Returns the agent that serves this advisor's requests. */
    public SkillAgent agent() {
        return settings.get().agent();
    }

    /** Starts an advisor that needs no Spring context. */
    public static Builder builder(Registry registry) {
        return new Builder(registry, SkillAgent.builder(registry));
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        List<CallAdvisor> advisors = chain.getCallAdvisors();
        if (isServed(advisors) || isSpringAisOwnCall()) {
            return chain.nextCall(request);
        }
        SkillAudience audience = audience(request, advisors);
        try (PromptAdvisor stage =
                new PromptAdvisor(settings.get(), audience, request, advisors, chain.getObservationRegistry())) {
            ChatClientResponse response =
                    stage.finish(insert(stage, chain.copy(this)).nextCall(stage.start()));
            stage.commit();
            return response;
        }
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        List<StreamAdvisor> advisors = chain.getStreamAdvisors();
        if (isServed(advisors)) {
            return chain.nextStream(request);
        }
        return Flux.deferContextual(context -> {
            // The resolver needs the subscriber's thread, so it runs before the work may move to another.
            SkillAudience audience = audience(request, advisors);
            return PromptAdvisor.mayBlock(Flux.using(
                    () -> new PromptAdvisor(
                            settings.get(), audience, request, advisors, chain.getObservationRegistry()),
                    stage -> insert(stage, chain.copy(this))
                            .nextStream(PromptAdvisor.inTrace(context, stage::start))
                            .map(stage::finish)
                            .concatWith(commit(stage))));
        });
    }

    /** Commits on the thread that ends the stream, unless that is an event loop. */
    private static Flux<ChatClientResponse> commit(PromptAdvisor stage) {
        return Flux.defer(() -> PromptAdvisor.mayBlock(
                Mono.<ChatClientResponse>fromRunnable(stage::commit).flux()));
    }

    /** Returns whether an earlier {@code SkillsAdvisor} in the chain has taken the request. */
    private static boolean isServed(List<? extends Advisor> chain) {
        return chain.stream().anyMatch(PromptAdvisor.class::isInstance);
    }

    /**
     * Returns whether a class of Spring AI made the call, as a query transformer or an evaluator does with a client from
     * the application's builder. Nothing in the request shows that.
     */
    private static boolean isSpringAisOwnCall() {
        String client = DefaultChatClient.class.getName();
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .dropWhile(name -> !name.startsWith(client))
                        .dropWhile(name ->
                                name.startsWith(ChatClient.class.getPackageName()) || name.startsWith("io.micrometer."))
                        .findFirst())
                .filter(caller -> caller.startsWith("org.springframework.ai."))
                .isPresent();
    }

    /** Returns the rest of the chain with the second stage in it, at the place that its order gives it. */
    private static BaseAdvisorChain insert(PromptAdvisor stage, Object rest) {
        if (!(rest instanceof BaseAdvisorChain chain)) {
            throw new IllegalStateException("SkillsAdvisor needs a BaseAdvisorChain, which is what ChatClient makes");
        }
        return chain.mutate().pushAll(stage.advisors()).build();
    }

    /** Returns whose request this is. If it opts out, that matters only to a chat memory, and need not be known. */
    private SkillAudience audience(ChatClientRequest request, List<? extends Advisor> chain) {
        TurnParameters parameters = new TurnParameters(request.context());
        boolean enabled = parameters.isEnabled();
        SkillAudience audience = SkillAudience.shared();
        if (!enabled && chain.stream().noneMatch(MemoryAdvisor.class::isInstance)) {
            return audience;
        }
        try {
            audience = parameters.tenant().map(SkillAudience::tenant).orElseGet(() -> resolved(request));
        } catch (RuntimeException e) {
            if (enabled) {
                throw e;
            }
        }
        // A tenant's view names the tenant too.
        for (SkillView view : parameters.views()) {
            audience = audience.within(view);
        }
        return audience;
    }

    private SkillAudience resolved(ChatClientRequest request) {
        SkillAudienceResolver resolver = settings.get().resolver();
        SkillAudience resolved = resolver == null ? SkillAudience.shared() : resolver.resolve(request);
        if (resolved == null) {
            throw new IllegalStateException("The SkillAudienceResolver returned null. " + NO_AUDIENCE_FIX);
        }
        return resolved;
    }

    @Override
    public String getName() {
        return "SkillsAdvisor";
    }

    @Override
    public int getOrder() {
        return order;
    }

    /** Collects an advisor's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {

        private final Registry registry;
        private final List<SkillTools.Tied> tools = new ArrayList<>();
        private @Nullable SkillAudienceResolver resolver;
        private final SkillAgent.Builder agent;
        private ApplicationEventPublisher events = event -> {};

        // Only the auto-configuration sets these two.
        Predicate<String> resolvableTools = name -> false;
        ObservationRegistry observations = ObservationRegistry.NOOP;

        Builder(Registry registry, SkillAgent.Builder agent) {
            this.registry = registry;
            this.agent = agent;
        }

        /** Sets what says whose skills a request gets. Without one, a request with no tenant gets the shared skills. */
        public Builder resolver(SkillAudienceResolver resolver) {
            this.resolver = requireNonNull(resolver, "resolver");
            return this;
        }

        /** Adds tools that a skill grants. */
        public Builder tools(SkillTools tools) {
            this.tools.addAll(tools.tied);
            tools.tied.forEach(each -> agent.tie(each.pattern(), TurnTools.describe(each.tool())));
            return this;
        }

        /** Sets where {@code SkillInvokedEvent} goes; by default, nowhere. */
        public Builder events(ApplicationEventPublisher events) {
            this.events = requireNonNull(events, "events");
            return this;
        }

        /** Changes what is the same for every framework, such as the placement, the store or the shell. */
        public Builder agent(Consumer<SkillAgent.Builder> settings) {
            settings.accept(agent);
            return this;
        }

        /** Makes the advisor. It fails if two different tools have one name. */
        public SkillsAdvisor build() {
            AdvisorSettings settings = new AdvisorSettings(
                    registry, agent.build(), resolver, List.copyOf(tools), events, resolvableTools, observations);
            return new SkillsAdvisor(() -> settings, ORDER);
        }
    }
}
