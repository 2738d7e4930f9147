package io.skillregistry.spring;

import io.skillregistry.Registry;
import io.skillregistry.StateChange;
import org.springframework.context.ApplicationEvent;

/**
 * A skill's effective state changed. Published on the thread that made or noticed the change, before its write returns;
 * a change made during start-up waits until every listener exists. What a listener throws is logged, and the change
 * stands.
 */
public final class SkillStateChangedEvent extends ApplicationEvent {

    private final transient StateChange change;

    SkillStateChangedEvent(Registry source, StateChange change) {
        super(source);
        this.change = change;
    }

    /** Returns what changed. */
    public StateChange getChange() {
        return change;
    }
}
