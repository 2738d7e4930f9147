package io.skillregistry.spring.console;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillException;
import io.skillregistry.spring.internal.SkillOperations;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Decides who may use the console. Every page and call goes through {@link #filter}. */
abstract class Guard {

    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:;"
                    + " base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    /** Returns why the request is refused, if it is. */
    abstract Optional<String> refusal(ServerRequest request);

    /** Returns the header that a write must carry, if there is one. */
    Map<String, String> csrfHeader(ServerRequest request) {
        return Map.of();
    }

    final ServerResponse filter(ServerRequest request, HandlerFunction<ServerResponse> next) throws Exception {
        // Set on the servlet's response, so that these replace what the application's filters have set.
        HttpServletResponse response = requireNonNull(
                ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes()).getResponse());
        response.setHeader("Content-Security-Policy", POLICY);
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        Optional<String> refusal = refusal(request);
        if (refusal.isPresent()) {
            return Http.problem(403, refusal.get(), List.of());
        }
        // This also holds where the application has turned CSRF tokens off.
        if (request.method().equals(HttpMethod.POST) && !isFromOwnPage(request)) {
            return Http.problem(403, "A page of another origin may not change anything here.", List.of());
        }
        try {
            return next.handle(request);
        } catch (SkillException | IllegalArgumentException e) {
            return Http.problem(SkillOperations.status(e, 503), String.valueOf(e.getMessage()), List.of());
        }
    }

    /**
     * A browser says where a request comes from in {@code Sec-Fetch-Site}, or over plain HTTP only in {@code Origin}. A
     * request with neither is not a page's.
     */
    static boolean isFromOwnPage(ServerRequest request) {
        String site = request.headers().firstHeader("Sec-Fetch-Site");
        String origin = request.headers().firstHeader(HttpHeaders.ORIGIN);
        if (site != null) {
            return site.equals("same-origin");
        }
        // A proxy may have rewritten Host. Another origin cannot add this header without the application's consent.
        return origin == null
                || origin.endsWith("://" + request.headers().firstHeader(HttpHeaders.HOST))
                || request.headers().firstHeader("X-Requested-With") != null;
    }
}
