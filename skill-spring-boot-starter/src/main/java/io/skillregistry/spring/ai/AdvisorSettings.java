package io.skillregistry.spring.ai;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.agent.SkillAgent;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;

/**
 * What every request of one {@link SkillsAdvisor} shares.
 *
 * @param resolvableTools says whether Spring AI would find a tool by its name although the request does not hold it
 * @param observations for the steps that run outside a request
 */
record AdvisorSettings(
        Registry registry,
        SkillAgent agent,
        @Nullable SkillAudienceResolver resolver,
        List<SkillTools.Tied> tied,
        ApplicationEventPublisher events,
        Predicate<String> resolvableTools,
        ObservationRegistry observations) {

    boolean isTied(String name) {
        return tied.stream().anyMatch(each -> each.name().equals(name));
    }
}
