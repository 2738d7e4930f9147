package io.skillregistry.spring.internal;

import java.security.Principal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/** Says who is making a change on this thread. */
public final class Actors {

    private static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.core.context.SecurityContextHolder", Actors.class.getClassLoader());
    private static final ThreadLocal<@Nullable String> NAMED = new ThreadLocal<>();

    private Actors() {}

    /** Returns the authenticated principal's name, or {@code ""}. */
    public static String current() {
        String named = NAMED.get();
        return named != null ? named : SECURITY ? Security.principal() : "";
    }

    /** Runs work for a principal that the thread does not know, as under WebFlux or container security. */
    public static <T> T as(@Nullable Principal principal, Supplier<T> work) {
        NAMED.set(principal == null ? null : principal.getName());
        try {
            return work.get();
        } finally {
            NAMED.remove();
        }
    }

    private static final class Security {
        static String principal() {
            Authentication who = SecurityContextHolder.getContext().getAuthentication();
            return who == null || !who.isAuthenticated() || who instanceof AnonymousAuthenticationToken
                    ? ""
                    : who.getName();
        }
    }
}
