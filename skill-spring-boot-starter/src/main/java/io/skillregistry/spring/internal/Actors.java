package io.skillregistry.spring.internal;

import java.security.Principal;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolderThreadLocalAccessor;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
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

    /** Returns what gives the authenticated principal's name, or {@code ""}. */
    public static Supplier<String> current(BeanFactory beans) {
        Supplier<String> signedIn = SECURITY ? Security.principal(beans) : () -> "";
        return () -> Objects.requireNonNullElseGet(NAMED.get(), signedIn);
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
        /** An application's own strategy bean takes the place of the static holder, as it does in the filter chain. */
        static Supplier<String> principal(BeanFactory beans) {
            SecurityContextHolderStrategy own =
                    beans.getBeanProvider(SecurityContextHolderStrategy.class).getIfUnique();
            return () -> {
                Authentication who =
                        (own != null ? own.getContext() : SecurityContextHolder.getContext()).getAuthentication();
                who = who == null && REACTIVE ? Reactive.authentication() : who;
                return who == null || !who.isAuthenticated() || who instanceof AnonymousAuthenticationToken
                        ? ""
                        : who.getName();
            };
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
