package io.skillregistry.spring.internal;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Skill;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.TurnListener;
import io.skillregistry.spring.SkillInvokedEvent;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.io.InputStreamSource;

/** Turns what happens in a turn into application events, and into observations under the thread's current one. */
public record TurnEvents(
        Object source,
        ApplicationEventPublisher events,
        ObservationRegistry observations,
        @Nullable String tenant,
        @Nullable String conversationId)
        implements TurnListener {

    @Override
    public void onLoad(Skill skill, SkillUsage.Use use) {
        SkillInvokedEvent.Trigger trigger =
                SkillInvokedEvent.Trigger.valueOf(use.trigger().name());
        Events.publish(events, new SkillInvokedEvent(source, skill, tenant, trigger, conversationId, use.digest()));
    }

    @Override
    public Consumer<Map<String, String>> onStart(String step) {
        Observation observation = Observation.start("skills." + step, observations);
        return facts -> {
            facts.forEach((key, value) -> {
                switch (key) {
                    // Only these become tags of a meter, since each has a handful of values.
                    case "outcome", "trigger", "limit", "reason" -> observation.lowCardinalityKeyValue(key, value);
                    // OpenTelemetry has names for these two.
                    case "name" -> observation.highCardinalityKeyValue("gen_ai.skill.name", value);
                    case "file" -> observation.highCardinalityKeyValue("gen_ai.skill.resource.name", value);
                    default -> observation.highCardinalityKeyValue("skills." + key, value);
                }
            });
            observation.stop();
        };
    }

    /** Opens a file of a request that is a {@code Resource} or a {@code MultipartFile}; null for anything else. */
    public static @Nullable Callable<InputStream> opener(Object content) {
        return content instanceof InputStreamSource source ? source::getInputStream : null;
    }
}
