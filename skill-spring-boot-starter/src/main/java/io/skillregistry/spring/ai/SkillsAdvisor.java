package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.LoadedSkills;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.Ordered;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;

/**
 * Gives a {@code ChatClient}'s model the list of active skills, the tools to load them, slash commands, and the skills
 * that its conversation has loaded. The starter adds one to every injected builder; one added by hand takes its place.
 *
 * <p>It works in two stages. At {@link #ORDER} it settles whose skills the request gets and registers the tools. At
 * {@link #PROMPT_ORDER}, in each tool round, it adds the text.
 *
 * <p>Safe for any number of threads. A model's mistake or a skill that cannot be read never fails a request. A tenant
 * or view that is invalid or cannot be resolved does, before anything is sent.
 */
public final class SkillsAdvisor implements CallAdvisor, StreamAdvisor {

    /** Advisor parameter: {@code false} leaves skills out of a request, or as a default, out of a client. */
    public static final String ENABLED = "skills.enabled";

    /** Advisor parameter: the tenant's id, as a string, a number or a UUID. With it, the resolver is not asked. */
    public static final String TENANT = "skills.tenant";

    /** Advisor parameter: a {@link SkillView} to keep {@linkplain SkillAudience#within within}. */
    public static final String VIEW = "skills.view";

    /** Ahead of chat memory, which moves a stream off the subscriber's thread, and of the tool loop. */
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 50;

    /** Where the text is added: advisors with a lower order, such as memory and retrieval, never see it. */
    public static final int PROMPT_ORDER = Ordered.LOWEST_PRECEDENCE - 1000;

    static final int DEFAULT_CARRY_OVER_BUDGET = 50_000;
    static final String NO_AUDIENCE_FIX = "A stream is resolved on the thread that subscribes, where thread-locals may"
            + " be empty: pass the advisor parameter SkillsAdvisor.TENANT. For a request that has no tenant, have the"
            + " SkillAudienceResolver return SkillAudience.shared().";

    private final Setup setup;

    private SkillsAdvisor(Setup setup) {
        this.setup = setup;
    }

    /** Starts an advisor that needs no Spring context. */
    public static Builder builder(Registry registry) {
        return new Builder(registry);
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return call(this, request, chain);
    }

    /** Advises from the place in the chain that {@code self} has. */
    ChatClientResponse call(CallAdvisor self, ChatClientRequest request, CallAdvisorChain chain) {
        if (isOff(request, chain.getCallAdvisors())) {
            return chain.nextCall(request);
        }
        Turn turn = new Turn(setup, audience(request), request);
        return with(turn, chain.copy(self)).nextCall(runsTools(chain.getCallAdvisors()) ? turn.withTools() : request);
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return stream(this, request, chain);
    }

    Flux<ChatClientResponse> stream(StreamAdvisor self, ChatClientRequest request, StreamAdvisorChain chain) {
        return Flux.defer(() -> {
            if (isOff(request, chain.getStreamAdvisors())) {
                return chain.nextStream(request);
            }
            Turn turn = new Turn(setup, audience(request), request);
            return with(turn, chain.copy(self))
                    .nextStream(runsTools(chain.getStreamAdvisors()) ? turn.withTools() : request);
        });
    }

    private static boolean isOff(ChatClientRequest request, List<? extends Advisor> chain) {
        return "false".equalsIgnoreCase(String.valueOf(request.context().get(ENABLED)))
                || chain.stream().anyMatch(Turn.class::isInstance);
    }

    /** An application that runs tool calls itself would not know ours. */
    private static boolean runsTools(List<? extends Advisor> chain) {
        return chain.stream().anyMatch(ToolAdvisor.class::isInstance);
    }

    private static BaseAdvisorChain with(Turn turn, Object rest) {
        if (!(rest instanceof BaseAdvisorChain chain)) {
            throw new IllegalStateException("SkillsAdvisor needs a BaseAdvisorChain, which is what ChatClient makes");
        }
        return chain.mutate().push(turn).build();
    }

    private SkillAudience audience(ChatClientRequest request) {
        SkillAudience audience = tenantOrResolved(request);
        Object view = request.context().get(VIEW);
        if (view != null && !(view instanceof SkillView)) {
            throw new IllegalArgumentException("The advisor parameter " + VIEW + " must be a SkillView");
        }
        return view == null ? audience : audience.within((SkillView) view);
    }

    private SkillAudience tenantOrResolved(ChatClientRequest request) {
        Object tenant = request.context().get(TENANT);
        if (tenant instanceof CharSequence || tenant instanceof Number || tenant instanceof UUID) {
            return SkillAudience.tenant(tenant.toString());
        }
        if (request.context().containsKey(TENANT)) {
            throw new IllegalArgumentException(
                    "The advisor parameter " + TENANT + " must be a string, a number or a UUID");
        }
        SkillAudienceResolver resolver = setup.resolver();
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
        return ORDER;
    }

    /** Collects an advisor's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {

        private final Registry registry;
        private final List<SkillTools> tools = new ArrayList<>();
        private @Nullable SkillAudienceResolver resolver;
        private @Nullable LoadedSkills store;
        private ApplicationEventPublisher events = event -> {};
        private boolean slashCommands = true;
        private int carryOverBudget = DEFAULT_CARRY_OVER_BUDGET;

        private Builder(Registry registry) {
            this.registry = requireNonNull(registry, "registry");
        }

        /** Sets what says whose skills a request gets. Without one, a request with no tenant gets the shared skills. */
        public Builder resolver(SkillAudienceResolver resolver) {
            this.resolver = requireNonNull(resolver, "resolver");
            return this;
        }

        /** Adds tools that a skill grants. */
        public Builder tools(SkillTools tools) {
            this.tools.add(requireNonNull(tools, "tools"));
            return this;
        }

        /** Sets where {@code SkillInvokedEvent} goes; by default, nowhere. */
        public Builder events(ApplicationEventPublisher events) {
            this.events = requireNonNull(events, "events");
            return this;
        }

        /** Sets whether {@code /name arguments} invokes a skill; by default it does. */
        public Builder slashCommands(boolean slashCommands) {
            this.slashCommands = slashCommands;
            return this;
        }

        /** Sets the most characters of earlier turns' skills that a request repeats; by default 50,000. */
        public Builder carryOverBudget(int characters) {
            Assert.isTrue(characters >= 0, "skills.ai.carry-over-budget must be 0 or more characters");
            this.carryOverBudget = characters;
            return this;
        }

        Builder store(LoadedSkills store) {
            this.store = store;
            return this;
        }

        /** Makes the advisor. It fails if two different tools have one name. */
        public SkillsAdvisor build() {
            return new SkillsAdvisor(new Setup(
                    registry,
                    resolver,
                    TurnTool.Tie.of(tools),
                    store != null ? store : new MemoryLoadedSkills(),
                    events,
                    slashCommands,
                    carryOverBudget));
        }
    }
}
