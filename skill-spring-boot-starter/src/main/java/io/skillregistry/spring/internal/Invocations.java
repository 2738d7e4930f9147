package io.skillregistry.spring.internal;

import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.spring.SkillInvokedEvent;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEventPublisher;

/** What the advisor and the MCP server do alike when a skill is invoked. */
public final class Invocations {

    private static final Log LOG = LogFactory.getLog(Invocations.class);

    private Invocations() {}

    /** Returns {@link SkillView#commands()} as a view, so that a name resolves among slash commands alone. */
    public static SkillView commands(SkillView view) {
        return view.filter((Skill skill) -> skill.userInvocable() && skill.state() != SkillState.DISABLE);
    }

    /** Publishes the event. What a listener throws is logged. */
    public static void publish(ApplicationEventPublisher publisher, SkillInvokedEvent event) {
        try {
            publisher.publishEvent(event);
        } catch (RuntimeException e) {
            LOG.warn("A listener for SkillInvokedEvent failed; the request goes on", e);
        }
    }
}
