package io.skillregistry.spring.internal;

import java.security.Principal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolderThreadLocalAccessor;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** Says who is making a change on this thread. */
public final class Actors {

    private static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.core.context.SecurityContextHolder", Actors.class.getClassLoader());
    private static final boolean REACTIVE =
            ClassUtils.isPresent("reactor.core.publisher.Mono", Actors.class.getClassLoader())
                    && ClassUtils.isPresent("io.micrometer.context.ThreadLocalAccessor", Actors.class.getClassLoader());
    private static final ThreadLocal<@Nullable String> NAMED = new ThreadLocal<>();

    private Actors() {}

    /** Returns the authenticated principal's name, or {@code ""}. */
    public static String current() {
        String named = NAMED.get();
        return named != null ? named : SECURITY ? Security.principal() : "";
    }

    /** Runs work for a principal that the thread does not know, as under WebFlux or container security. */
    public static <T> T as(@Nullable Principal principal, Supplier<T> work) {
        String outer = NAMED.get();
        NAMED.set(principal == null ? outer : principal.getName());
        try {
            return work.get();
        } finally {
            if (outer == null) {
                NAMED.remove();
            } else {
                NAMED.set(outer);
            }
        }
    }

    private static final class Security {
        static String principal() {
            Authentication who = SecurityContextHolder.getContext().getAuthentication();
            who = who == null && REACTIVE ? Reactive.authentication() : who;
            return who == null || !who.isAuthenticated() || who instanceof AnonymousAuthenticationToken
                    ? ""
                    : who.getName();
        }
    }

    /** Under WebFlux the principal is in Reactor's context, which context propagation copies to the current thread. */
    private static final class Reactive {

        static @Nullable Authentication authentication() {
            Mono<SecurityContext> propagated = new ReactiveSecurityContextHolderThreadLocalAccessor().getValue();
            // This may be an event loop, so it takes only a context that authentication has already loaded.
            return propagated == null
                    ? null
                    : propagated
                            .mapNotNull(SecurityContext::getAuthentication)
                            .onErrorComplete()
                            .toFuture()
                            .getNow(null);
        }
    }
}
