package io.skillregistry.spring.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.invocation.InvocationContext;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.TurnListener;
import io.skillregistry.spring.internal.TurnEvents;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;

/** The core's adapter for LangChain4j, with Spring's events, observations and resources. It also works without Spring. */
public final class SkillsAiServices extends io.skillregistry.langchain4j.SkillsAiServices {

    private static final boolean SPRING =
            SkillsAiServices.class.getClassLoader().getResource("org/springframework/context/ApplicationEvent.class")
                    != null;

    private SkillsAiServices(Builder builder) {
        super(builder, SPRING ? new SpringObserver(builder) : new Observer() {});
    }

    /** Returns a builder that needs no Spring context. */
    public static Builder builder(Registry registry) {
        return new Builder(registry, SkillAgent.builder(registry));
    }

    private record SpringObserver(Registry registry, ApplicationEventPublisher events, ObservationRegistry observations)
            implements Observer {
        SpringObserver(Builder builder) {
            this(
                    builder.registry,
                    requireNonNullElse(builder.events, event -> {}),
                    requireNonNullElse(builder.observations, ObservationRegistry.NOOP));
        }

        @Override
        public Optional<TurnListener> listener(@Nullable String tenant, @Nullable String conversation) {
            return Optional.of(new TurnEvents(registry, events, observations, tenant, conversation));
        }

        @Override
        public Executor trace() {
            return requireNonNullElse(observations.getCurrentObservation(), Observation.NOOP)::scoped;
        }

        @Override
        public @Nullable Callable<InputStream> opener(Object content) {
            return TurnEvents.opener(content);
        }
    }

    /** Collects the settings, on one thread. */
    public static final class Builder extends io.skillregistry.langchain4j.SkillsAiServices.Builder {
        private final Registry registry;
        private @Nullable ApplicationEventPublisher events;
        private @Nullable ObservationRegistry observations;

        Builder(Registry registry, SkillAgent.Builder agent) {
            super(agent);
            this.registry = registry;
        }

        @Override
        public Builder agent(Consumer<SkillAgent.Builder> settings) {
            super.agent(settings);
            return this;
        }

        @Override
        public Builder tools(String pattern, Object tools) {
            super.tools(pattern, tools);
            return this;
        }

        @Override
        public Builder tenant(Function<InvocationContext, @Nullable String> resolver) {
            super.tenant(resolver);
            return this;
        }

        /** Sets where {@code SkillInvokedEvent} goes; by default, nowhere. */
        public Builder events(ApplicationEventPublisher events) {
            this.events = requireNonNull(events, "events");
            return this;
        }

        /** Sets where loads, reads and searches are observed; by default, nowhere. */
        public Builder observations(ObservationRegistry observations) {
            this.observations = requireNonNull(observations, "observations");
            return this;
        }

        @Override
        public SkillsAiServices build() {
            return new SkillsAiServices(this);
        }
    }
}
