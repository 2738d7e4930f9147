package io.skillregistry.spring.mcp;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.ai.SkillAudience;
import io.skillregistry.spring.internal.TurnEvents;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Finds out who is calling, and starts a turn with that caller's skills. */
final class Callers {

    /** Equal callers see the same skills. */
    record Caller(@Nullable String tenant, List<SkillView> views) {}

    private final SkillAgent agent;
    private final SkillView source;
    private final List<SkillView> forEveryone;
    private final @Nullable McpAudienceResolver resolver;
    private final ApplicationEventPublisher events;
    private final ObservationRegistry observations;

    Callers(
            Registry registry,
            Optional<McpSkillView> view,
            Optional<McpAudienceResolver> resolver,
            ApplicationEventPublisher events,
            Optional<ObservationRegistry> observations) {
        this.agent = SkillAgent.builder(registry).build();
        this.forEveryone = view.stream()
                .map(own -> requireNonNull(own.select(registry), "McpSkillView returned null"))
                .toList();
        this.source = forEveryone.isEmpty() ? registry : forEveryone.get(0);
        this.resolver = resolver.orElse(null);
        this.events = events;
        this.observations = observations.orElse(ObservationRegistry.NOOP);
    }

    /** Returns the caller whose request this thread is serving, and throws if that is not known. */
    Caller current() {
        if (resolver == null) {
            return new Caller(null, forEveryone);
        }
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes servlet)) {
            throw new IllegalStateException(
                    "An McpAudienceResolver needs a servlet request. Serve MCP on Spring MVC, or use an McpSkillView.");
        }
        SkillAudience audience =
                requireNonNull(resolver.resolve(servlet.getRequest()), "McpAudienceResolver returned null");
        return new Caller(
                audience.tenantId(),
                Stream.concat(forEveryone.stream(), audience.views().stream()).toList());
    }

    /** The server does not know what its client's model has seen, so each call is a turn of its own. */
    Turn turn(Caller caller) {
        return agent.turn(caller.tenant(), caller.views())
                .listener(new TurnEvents(source, events, observations, caller.tenant(), null));
    }
}
