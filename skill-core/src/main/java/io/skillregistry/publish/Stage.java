package io.skillregistry.publish;

import io.skillregistry.StateScope;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Who gets a staged version in place of the released one: some tenants, a percentage of conversations, or both, as in
 * {@code Stage.tenants("acme").percent(10)}. Immutable.
 */
public sealed interface Stage {

    /** Returns the tenants whose every conversation gets it, in order. */
    Set<String> tenantIds();

    /** Returns how many in a hundred of the other conversations get it. */
    int percentage();

    /** Returns a stage for these tenants. */
    static Audience tenants(String... ids) {
        return new Audience(Set.of(), 0).tenants(ids);
    }

    /** Returns a stage for 0 to 100 percent of the conversations. */
    static Audience percent(int percentage) {
        return new Audience(Set.of(), percentage);
    }

    /** The one kind of stage. It is a type of its own so that a chained call adds to the stage, as a static one would not. */
    record Audience(Set<String> tenantIds, int percentage) implements Stage {

        /** Throws {@link IllegalArgumentException} for a percentage out of range, or an id that no tenant can have. */
        public Audience {
            if (percentage < 0 || percentage > 100) {
                throw new IllegalArgumentException(
                        "A stage's percent must be from 0 to 100, but it is " + percentage + ".");
            }
            tenantIds.forEach(StateScope::tenant);
            tenantIds = Collections.unmodifiableSet(new TreeSet<>(tenantIds));
        }

        /** Returns a copy for these tenants. */
        public Audience tenants(String... ids) {
            return new Audience(Set.copyOf(List.of(ids)), percentage);
        }

        /** Returns a copy with this percentage. */
        public Audience percent(int percent) {
            return new Audience(tenantIds, percent);
        }
    }
}
