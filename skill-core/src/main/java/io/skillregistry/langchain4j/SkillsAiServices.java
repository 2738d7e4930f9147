package io.skillregistry.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolService;
import io.skillregistry.Registry;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.TurnListener;
import io.skillregistry.agent.TurnParameters;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds LangChain4j AI Services whose model gets the list of active skills, the tools to load them, slash commands, and
 * the skills that its conversation has loaded. Safe for any number of threads.
 *
 * <p>The constants are keys of {@link InvocationParameters}, which a service's method may take as an argument.
 */
public class SkillsAiServices {

    /** {@code false} leaves skills out of a call. */
    public static final String ENABLED = TurnParameters.ENABLED;

    /** The tenant's id, as a string, a number or a UUID. A tied tool finds it under the same key. */
    public static final String TENANT = TurnParameters.TENANT;

    /** A {@link io.skillregistry.SkillView} that narrows the skills. */
    public static final String VIEW = TurnParameters.VIEW;

    /** Skills to load for this call alone: a name, a list of names, or a map from names to arguments. */
    public static final String LOAD = TurnParameters.LOAD;

    /**
     * Files to put in the working folder of skills' commands, as a map from file names to
     * contents. A content is a {@code byte[]}, a {@code Path}, or with the starter a {@code Resource} or a {@code MultipartFile}.
     */
    public static final String FILES = TurnParameters.FILES;

    /** {@code false} sends neither tools nor the list, for a model that cannot call tools. */
    public static final String TOOLS = TurnParameters.TOOLS;

    /** Where a tied tool finds the {@link io.skillregistry.Skill} that grants it. */
    public static final String SKILL = TurnParameters.SKILL;

    /** A result has no room for more data, so its usage is kept here for as long as the result lives. */
    static final Map<Result<?>, SkillUsage> USAGE_BY_RESULT = Collections.synchronizedMap(new WeakHashMap<>());

    /** What a framework adds to each call. Its methods are called on the caller's thread, except for the last. */
    protected interface Observer {
        /** Returns who hears of the call's loads, reads and searches. */
        default Optional<TurnListener> listener(@Nullable String tenant, @Nullable String conversation) {
            return Optional.empty();
        }

        /** Returns what runs the call's steps, on whichever thread they come, in the caller's present trace. */
        default Executor trace() {
            return Runnable::run;
        }

        /** Opens a kind of file content that only the framework knows, or gives null. */
        default @Nullable Callable<InputStream> opener(Object content) {
            return null;
        }
    }

    record TiedTool(String pattern, AiServiceTool tool) {}

    final SkillAgent agent;
    final List<TiedTool> tied;
    final Observer observer;

    final @Nullable Function<InvocationContext, @Nullable String> tenantResolver;

    /** For a framework's subclass. */
    protected SkillsAiServices(Builder builder, Observer observer) {
        this.agent = builder.agent.build();
        this.tied = List.copyOf(builder.tied);
        this.observer = observer;
        this.tenantResolver = builder.tenantResolver;
    }

    /** Starts with every default. */
    public static Builder builder(Registry registry) {
        return new Builder(SkillAgent.builder(registry));
    }

    /** Returns the agent that serves the services' calls. */
    public SkillAgent agent() {
        return agent;
    }

    /** Takes the place of {@link AiServices#builder(Class)}. Every setting of the returned builder works as usual. The skills
     * are added just before the model is called, so a {@code ChatModelListener} sees them, while the memory and a request
     * transformer do not. */
    public <T> AiServices<T> service(Class<T> type) {
        return new ServiceBuilder<>(type, this);
    }

    /** Returns which skills the call was offered and used, or nothing if it opted out. */
    public static Optional<SkillUsage> usage(Result<?> result) {
        return Optional.ofNullable(USAGE_BY_RESULT.get(result));
    }

    /** Returns the usage of the latest call that was given these parameters. This also works for a stream. */
    public static Optional<SkillUsage> usage(InvocationParameters parameters) {
        return Optional.ofNullable(parameters.get(TurnParameters.USAGE));
    }

    /** Collects the settings, on one thread. */
    public static class Builder {
        private final SkillAgent.Builder agent;
        private final List<TiedTool> tied = new ArrayList<>();

        private @Nullable Function<InvocationContext, @Nullable String> tenantResolver;

        /** For a framework's subclass. */
        protected Builder(SkillAgent.Builder agent) {
            this.agent = agent;
        }

        /** Changes what is the same for every framework, such as the placement, the store or the shell. */
        public Builder agent(Consumer<SkillAgent.Builder> settings) {
            settings.accept(agent);
            return this;
        }

        /**
         * Ties an object's {@code @Tool} methods to skills, so that they are offered and run only while one is in force.
         *
         * <p>A tool of the service with the same name is used instead. One from a {@code ToolProvider} fails the call.
         *
         * @param pattern a full name, in which {@code *} stands for any text
         */
        public Builder tools(String pattern, Object tools) {
            for (AiServiceTool tool : ToolService.findTools(tools)) {
                agent.tie(pattern, ChatRequests.describe(tool.toolSpecification()));
                tied.add(new TiedTool(pattern, tool));
            }
            return this;
        }

        /** Sets what names the tenant of a call without {@link #TENANT}. If it returns null, the call fails. */
        public Builder tenant(Function<InvocationContext, @Nullable String> resolver) {
            this.tenantResolver = requireNonNull(resolver, "resolver");
            return this;
        }

        /** Makes the {@code SkillsAiServices}. It fails if two different tools have one name. */
        public SkillsAiServices build() {
            return new SkillsAiServices(this, new Observer() {});
        }
    }
}
