package io.skillregistry.spring.mcp;

import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.web.cors.CorsConfiguration;

/** Keeps the web pages of other sites away from the MCP endpoint, as the transport's specification requires. */
final class Origins {

    static final String REFUSAL = "This origin may not call the MCP server. Add it to skills.mcp.allowed-origins.";

    private static final Pattern LOOPBACK = Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

    /** The paths that Spring AI serves MCP on. */
    final List<String> endpoints;

    private final CorsConfiguration allowed = new CorsConfiguration();

    Origins(Environment environment, List<String> allowedOrigins) {
        String server = "spring.ai.mcp.server.";
        String streamable = environment.getProperty(server + "streamable-http.mcp-endpoint", "/mcp");
        this.endpoints = environment.getProperty(server + "protocol", "sse").equalsIgnoreCase("sse")
                ? List.of(
                        streamable,
                        environment.getProperty(server + "sse-endpoint", "/sse"),
                        environment.getProperty(server + "sse-message-endpoint", "/mcp/message"))
                : List.of(streamable);
        allowed.setAllowedOriginPatterns(allowedOrigins);
    }

    /**
     * An origin that equals the request's own is trusted only on loopback, because any site can point its own name at
     * this server's address.
     */
    boolean refuses(HttpHeaders headers, Supplier<URI> request) {
        return headers.getOrEmpty(HttpHeaders.ORIGIN).stream()
                .anyMatch(origin -> allowed.checkOrigin(origin) == null
                        && !(LOOPBACK.matcher(origin).matches()
                                && request.get().toString().startsWith(origin + "/")));
    }
}
