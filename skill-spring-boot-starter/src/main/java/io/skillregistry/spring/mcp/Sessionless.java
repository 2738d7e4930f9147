package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpAsyncServerExchange;
import io.modelcontextprotocol.spec.McpSchema.ClientCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Implementation;
import io.modelcontextprotocol.spec.MissingMcpTransportSession;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Stands for the session of a client that has none. It passes on the names of notifications, and refuses requests. */
final class Sessionless extends MissingMcpTransportSession {

    private final Consumer<String> notifications;

    Sessionless(Consumer<String> notifications) {
        super("none");
        this.notifications = notifications;
    }

    /** Returns the exchange for one request. Its id is new, so that a tool never takes two callers for one. */
    static McpAsyncServerExchange exchange(McpTransportContext context) {
        return new McpAsyncServerExchange(
                UUID.randomUUID().toString(),
                new Sessionless(method -> {}),
                ClientCapabilities.builder().build(),
                Implementation.builder("unknown", "unknown").build(),
                context);
    }

    @Override
    public Mono<Void> sendNotification(String method, @Nullable Object params) {
        return Mono.fromRunnable(() -> notifications.accept(method));
    }
}
