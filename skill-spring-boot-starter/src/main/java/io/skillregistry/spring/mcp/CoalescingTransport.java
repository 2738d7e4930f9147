package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import io.modelcontextprotocol.spec.McpServerTransportProviderBase;
import io.modelcontextprotocol.spec.McpStreamableServerSession;
import io.modelcontextprotocol.spec.McpStreamableServerTransportProvider;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Stands between a stateful server and its transport. The SDK sends {@code list_changed} for each item that is added or
 * removed; within {@link #quietly} they become one for each list, sent a moment later from another thread, so that no
 * slow client holds up a write to the registry. Everything else passes through.
 */
abstract class CoalescingTransport implements McpServerTransportProviderBase {

    private static final Log LOG = LogFactory.getLog(CoalescingTransport.class);
    private static final long DELAY_MILLIS = 250;

    private final McpServerTransportProviderBase transport;
    private final Set<String> pending = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Thread quiet;
    private volatile boolean closed;

    private CoalescingTransport(McpServerTransportProviderBase transport) {
        this.transport = transport;
    }

    /** Spring AI picks the kind of server by the transport's interface. */
    static CoalescingTransport around(McpServerTransportProviderBase transport) {
        return transport instanceof McpStreamableServerTransportProvider streamable
                ? new Streamable(streamable)
                : new SingleStream((McpServerTransportProvider) transport);
    }

    /** Lets clients in, once the lists are filled. */
    void open() {}

    synchronized void quietly(Runnable changes) {
        quiet = Thread.currentThread();
        try {
            changes.run();
        } finally {
            quiet = null;
        }
    }

    @Override
    public Mono<Void> notifyClients(String method, @Nullable Object params) {
        if (!Thread.currentThread().equals(quiet)) {
            return transport.notifyClients(method, params);
        }
        if (pending.add(method)) {
            Schedulers.boundedElastic().schedule(() -> send(method), DELAY_MILLIS, TimeUnit.MILLISECONDS);
        }
        return Mono.empty();
    }

    private void send(String method) {
        // Waits out a batch in progress, so that a client which lists again sees all of it.
        synchronized (this) {
            pending.remove(method);
        }
        if (!closed) {
            transport.notifyClients(method, null).subscribe(null, e -> LOG.debug("Could not send " + method, e));
        }
    }

    @Override
    public Mono<Void> notifyClient(String sessionId, String method, Object params) {
        return transport.notifyClient(sessionId, method, params);
    }

    @Override
    public List<String> protocolVersions() {
        return transport.protocolVersions();
    }

    @Override
    public void close() {
        closed = true;
        transport.close();
    }

    @Override
    public Mono<Void> closeGracefully() {
        closed = true;
        return transport.closeGracefully();
    }

    private static final class Streamable extends CoalescingTransport implements McpStreamableServerTransportProvider {
        private final McpStreamableServerTransportProvider sessions;

        Streamable(McpStreamableServerTransportProvider transport) {
            super(transport);
            this.sessions = transport;
        }

        @Override
        public void setSessionFactory(McpStreamableServerSession.Factory factory) {
            sessions.setSessionFactory(factory);
        }
    }

    /**
     * Standard input and output, or SSE. The first starts to answer as soon as it has a session factory, and a client may
     * keep the first list that it gets, so the factory is held back until the skills are in.
     */
    private static final class SingleStream extends CoalescingTransport implements McpServerTransportProvider {
        private final McpServerTransportProvider sessions;
        private volatile McpServerSession.@Nullable Factory held;

        SingleStream(McpServerTransportProvider transport) {
            super(transport);
            this.sessions = transport;
        }

        @Override
        public void setSessionFactory(McpServerSession.Factory factory) {
            held = factory;
        }

        @Override
        void open() {
            McpServerSession.Factory factory = held;
            if (factory != null) {
                sessions.setSessionFactory(factory);
                held = null;
            }
        }

        @Override
        public Mono<Void> notifyClients(String method, @Nullable Object params) {
            return held != null ? Mono.empty() : super.notifyClients(method, params);
        }
    }
}
