package io.skillregistry.spring;

import io.skillregistry.spring.internal.Actors;
import java.security.Principal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names who makes a change, where the thread does not know. The starter finds Spring Security's principal by itself on
 * a servlet thread, and under WebFlux with {@code spring.reactor.context-propagation=auto}.
 */
public final class SkillActor {

    private SkillActor() {}

    /** Runs work on the current thread. The principal's name is the actor of each change that it makes. */
    public static <T> T as(@Nullable Principal principal, Supplier<T> work) {
        return Actors.as(principal, work);
    }
}
