package io.skillregistry;

import java.time.Instant;

/** One change of a skill's effective state. Immutable; nothing here fails. */
public final class StateChange {

    private final String name;
    private final SkillState previous;
    private final SkillState current;
    private final StateScope scope;
    private final String actor;
    private final Instant time;
    private final boolean remote;

    StateChange(
            String name,
            SkillState previous,
            SkillState current,
            StateScope scope,
            String actor,
            Instant time,
            boolean remote) {
        this.name = name;
        this.previous = previous;
        this.current = current;
        this.scope = scope;
        this.actor = actor;
        this.time = time;
        this.remote = remote;
    }

    /** Returns the skill's full name. */
    public String name() {
        return name;
    }

    /** Returns the effective state before; for a tenant's store, as that tenant saw it. */
    public SkillState previous() {
        return previous;
    }

    /**
     * Returns the effective state after. It equals {@link #previous()} only when the project's {@code disable} was set
     * or lifted, which may have changed the skill for tenants.
     */
    public SkillState current() {
        return current;
    }

    /** Returns the store that was written. */
    public StateScope scope() {
        return scope;
    }

    /** Returns who made the change, or {@code ""} if that is not known. */
    public String actor() {
        return actor;
    }

    /** Returns when the change was made or, if the store does not keep that, when it was noticed. */
    public Instant time() {
        return time;
    }

    /** Returns whether another process made the change. */
    public boolean remote() {
        return remote;
    }

    @Override
    public String toString() {
        return name + ": " + previous + " -> " + current + " (" + scope + (remote ? ", remote)" : ")");
    }
}
