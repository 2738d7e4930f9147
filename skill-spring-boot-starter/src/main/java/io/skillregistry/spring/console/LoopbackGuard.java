package io.skillregistry.spring.console;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.InetAddress;
import java.util.Collections;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.function.ServerRequest;

/** Without a login, the console is for this machine alone, and not for other sites that are open in its browser. */
final class LoopbackGuard extends Guard {

    private static final Pattern LOOPBACK =
            Pattern.compile("(https?://)?(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

    private static final Pattern PROXY_HEADER = Pattern.compile("(?i)Forwarded|X-Forwarded-.*|X-Real-IP|Via");

    LoopbackGuard(Environment environment) {
        if (!Binder.get(environment)
                .bind("server.address", InetAddress.class)
                .map(InetAddress::isLoopbackAddress)
                .orElse(false)) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.console.enabled",
                    true,
                    "Without a login, anyone who reaches this server could change what its models are told. Add"
                            + " org.springframework.boot:spring-boot-starter-security, or set server.address=127.0.0.1.");
        }
    }

    @Override
    Optional<String> refusal(ServerRequest request) {
        // A site can point its own name at this machine, which only Host gives away.
        String host = String.valueOf(request.headers().firstHeader(HttpHeaders.HOST));
        String origin = request.headers().firstHeader(HttpHeaders.ORIGIN);

        boolean local = LOOPBACK.matcher(host).matches()
                && isDirect(request.servletRequest())
                && (origin == null || (LOOPBACK.matcher(origin).matches() && isFromOwnPage(request)));
        return local
                ? Optional.empty()
                : Optional.of(
                        "Without Spring Security, the console answers only its own pages on localhost, and no proxy.");
    }

    /**
     * A servlet container of someone else's does not heed {@code server.address}, and a proxy on this machine brings
     * anyone's requests. Spring's filter for forwarded headers hides them and believes them, so this looks below it.
     */
    private static boolean isDirect(HttpServletRequest request) {
        if (request instanceof HttpServletRequestWrapper wrapper) {
            return isDirect((HttpServletRequest) wrapper.getRequest());
        }
        return request.getRemoteAddr().matches("127(\\.\\d+){3}|\\[?(::|(0:){7})1]?")
                && Collections.list(request.getHeaderNames()).stream().noneMatch(PROXY_HEADER.asMatchPredicate());
    }
}
