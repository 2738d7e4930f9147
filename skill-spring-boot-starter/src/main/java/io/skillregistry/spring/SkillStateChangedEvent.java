package io.skillregistry.spring;

import io.skillregistry.StateChange;
import org.springframework.context.ApplicationEvent;

/**
 * A skill's effective state changed. Published on the thread that made or noticed the change, before its write returns;
 * a change made during start-up waits until every listener exists. What a listener throws is logged, and the change stands. Listeners run outside the transaction of the caller, so a {@code @TransactionalEventListener} hears each event at once.
 */
public final class SkillStateChangedEvent extends ApplicationEvent {

    private final transient StateChange change;

    /** Makes one, as a test of a listener does. */
    public SkillStateChangedEvent(Object source, StateChange change) {
        super(source);
        this.change = change;
    }

    /** Returns what changed. */
    public StateChange getChange() {
        return change;
    }
}
