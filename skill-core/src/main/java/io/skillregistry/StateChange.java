package io.skillregistry;

import java.time.Instant;

/**
 * One change of a skill's effective state.
 *
 * @param name the skill's full name
 * @param previous the effective state before; for a tenant's store, as that tenant saw it
 * @param current the effective state after. It equals the previous one only when the project's {@code disable} was set or
 *     lifted, which may have changed the skill for tenants.
 * @param scope the store that was written
 * @param actor who made the change, or {@code ""} if that is not known
 * @param time when the change was made or, if the store does not keep that, when it was noticed
 * @param remote whether another process made the change
 */
public record StateChange(
        String name,
        SkillState previous,
        SkillState current,
        StateScope scope,
        String actor,
        Instant time,
        boolean remote) {

    @Override
    public String toString() {
        return name + ": " + previous + " -> " + current + " (" + scope + (remote ? ", remote)" : ")");
    }
}
