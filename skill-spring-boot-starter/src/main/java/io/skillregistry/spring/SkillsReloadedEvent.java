package io.skillregistry.spring;

import io.skillregistry.CatalogChange;
import java.util.List;
import java.util.Optional;
import org.springframework.context.ApplicationEvent;

/** Skills were added, changed or removed. Published on the terms of a {@link SkillStateChangedEvent}. */
public final class SkillsReloadedEvent extends ApplicationEvent {

    private final transient CatalogChange change;

    /** Makes one, as a test of a listener does. */
    public SkillsReloadedEvent(Object source, CatalogChange change) {
        super(source);
        this.change = change;
    }

    /** Returns the full names that are new. */
    public List<String> getAdded() {
        return change.added();
    }

    /** Returns the full names whose SKILL.md or files changed. */
    public List<String> getChanged() {
        return change.changed();
    }

    /** Returns the full names that are gone. */
    public List<String> getRemoved() {
        return change.removed();
    }

    /** Returns the tenant whose own skills these are; empty for the skills that all share. */
    public Optional<String> getTenant() {
        return change.tenant();
    }
}
