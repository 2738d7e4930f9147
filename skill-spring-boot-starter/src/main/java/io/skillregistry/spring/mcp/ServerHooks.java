package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.server.McpAsyncListFilter;
import io.modelcontextprotocol.server.McpRequestHandler;
import io.modelcontextprotocol.server.McpStatelessRequestHandler;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.server.McpStatelessSyncServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpSession;
import io.modelcontextprotocol.spec.McpStreamableServerSession;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import reactor.core.publisher.Mono;

/**
 * Puts {@link McpMethodHandler} in front of the handlers of Spring AI's server. The SDK has no public way to add a method or to
 * answer a list on request, so this class alone reads its private fields: the table of handlers, which a server of any
 * kind hands to its transport, and the tool filter. Whatever it does not find as it expects fails the start.
 */
final class ServerHooks {

    private static final String HANDLERS = "requestHandlers";

    private final Callers callers;
    private final Manifests manifests;
    private final ListChanges changes;
    private final ServerCapabilities.Builder capabilities;
    private final Map<String, McpRequestHandler<Object>> handlers = new ConcurrentHashMap<>();
    private volatile @Nullable Map<String, ?> hooked;
    private volatile McpAsyncListFilter<Tool> toolFilter = (context, tool) -> Mono.just(true);

    ServerHooks(Callers callers, Manifests manifests, ListChanges changes, ServerCapabilities.Builder capabilities) {
        this.callers = callers;
        this.manifests = manifests;
        this.changes = changes;
        this.capabilities = capabilities;
    }

    /** Adds the skills extension to those that the server is about to declare. */
    void declareExtension() {
        Map<String, Map<String, Object>> extensions =
                new HashMap<>(Objects.requireNonNullElse(capabilities.build().extensions(), Map.of()));
        extensions.put(McpMethodHandler.EXTENSION, McpMethodHandler.EXTENSION_SETTINGS);
        capabilities.extensions(extensions);
    }

    /** Returns a proxy of a transport, which adds the skills to whatever a server hands to it. */
    <T> T around(Object transport, Class<T> type) {
        ProxyFactory proxy = new ProxyFactory();
        proxy.addInterface(type);
        proxy.setTarget(transport);
        proxy.setOpaque(true);
        proxy.addAdvice((MethodBeforeAdvice) (method, arguments, target) -> {
            if (arguments.length == 1 && arguments[0] != null) {
                arguments[0] = withSkills(arguments[0]);
            }
        });
        return type.cast(proxy.getProxy(type.getClassLoader()));
    }

    private Object withSkills(Object server) {
        if (server instanceof McpStatelessServerHandler) {
            Map<String, McpStatelessRequestHandler<?>> table = field(server, HANDLERS, Map.class);
            hook(
                    table,
                    theirs -> (McpRequestHandler<Object>) (exchange, params) ->
                            theirs.handle(exchange.transportContext(), params).cast(Object.class),
                    ours -> (McpStatelessRequestHandler<Object>)
                            (context, params) -> ours.handle(Sessionless.exchange(context), params));
        } else if (server instanceof McpStreamableServerSession.Factory factory) {
            hookStateful(factory);
            return (McpStreamableServerSession.Factory) request -> {
                McpStreamableServerSession.McpStreamableServerSessionInit start = factory.startSession(request);
                watch(start.session());
                return start;
            };
        } else if (server instanceof McpServerSession.Factory factory) {
            // This factory is a lambda, so only its sessions lead to the table. The second shows that they share it.
            hookStateful(factory.create(new NoClient()));
            hookStateful(factory.create(new NoClient()));
            return (McpServerSession.Factory) transport -> {
                McpServerSession session = factory.create(transport);
                watch(session);
                return session;
            };
        }
        return server;
    }

    private void hookStateful(Object holder) {
        Map<String, McpRequestHandler<?>> table = field(holder, HANDLERS, Map.class);
        hook(table, theirs -> theirs, ours -> ours);
    }

    /** Takes over each method whose capability is on. All the sessions of a server share one table. */
    private synchronized <H> void hook(
            Map<String, H> table, Function<H, McpRequestHandler<?>> from, Function<McpRequestHandler<Object>, H> to) {
        if (hooked != null) {
            if (!table.entrySet().containsAll(hooked.entrySet())) {
                throw unsupported("its sessions do not share their handlers", null);
            }
            return;
        }
        hooked = table;
        Map<String, H> own = Map.copyOf(table);
        Set<String> methods = new HashSet<>(McpMethodHandler.BASE_METHODS);
        methods.retainAll(own.keySet());
        if (methods.contains(McpSchema.METHOD_RESOURCES_READ)) {
            methods.addAll(McpMethodHandler.EXTENSION_METHODS);
        }
        for (String method : methods) {
            McpMethodHandler answers = new McpMethodHandler(callers, manifests, changes, method);
            McpRequestHandler<Object> ours = (exchange, params) -> answers.answer(
                    params,
                    new McpMethodHandler.Server(
                            (asked, given) -> Mono.justOrEmpty(own.get(asked))
                                    .flatMap(theirs -> from.apply(theirs).handle(exchange, given)),
                            tool -> toolFilter.isVisible(exchange.transportContext(), tool)));
            handlers.put(method, ours);
            try {
                table.put(method, to.apply(ours));
            } catch (UnsupportedOperationException e) {
                throw unsupported("its table of handlers cannot be changed", e);
            }
        }
    }

    private void watch(McpSession session) {
        ServerCapabilities declared = capabilities.build();
        Set<String> wanted = new HashSet<>();
        if (declared.prompts() != null && Boolean.TRUE.equals(declared.prompts().listChanged())) {
            wanted.add(ListChanges.PROMPTS);
        }
        if (declared.resources() != null
                && Boolean.TRUE.equals(declared.resources().listChanged())) {
            wanted.add(ListChanges.RESOURCES);
        }
        if (declared.tools() != null && Boolean.TRUE.equals(declared.tools().listChanged())) {
            wanted.add(ListChanges.TOOLS);
        }
        try {
            changes.watch(session, wanted);
        } catch (RuntimeException e) {
            LogFactory.getLog(ServerHooks.class)
                    .warn("An MCP session has no known caller, so it gets no notifications", e);
        }
    }

    /** Checks that a finished server has the skills, and lets its tool filters decide on the skill tools too. */
    void afterBuilding(Object server) {
        if (hooked == null) {
            throw unsupported("its server did not hand its handlers to the transport bean", null);
        }
        // A synchronous server wraps an asynchronous one.
        boolean wraps = server instanceof McpSyncServer || server instanceof McpStatelessSyncServer;
        toolFilter = field(server, wraps ? "asyncServer.toolFilter" : "toolFilter", McpAsyncListFilter.class);
    }

    /** Returns the handlers by method, once the server has been built. */
    Map<String, McpRequestHandler<Object>> handlers() {
        return handlers;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T field(Object owner, String name, Class<?> type) {
        DirectFieldAccessor fields = new DirectFieldAccessor(owner);
        Object value = fields.isReadableProperty(name) ? fields.getPropertyValue(name) : null;
        if (value == null || !type.isInstance(value)) {
            throw unsupported(owner.getClass().getName() + " has no " + type.getSimpleName() + " in " + name, null);
        }
        return (T) value;
    }

    private static IllegalStateException unsupported(String why, @Nullable Throwable cause) {
        return new IllegalStateException(
                "Skills cannot be served with this version of the MCP Java SDK, because " + why
                        + ". Use version 2.1 or 2.2, or set skills.mcp.enabled=false.",
                cause);
    }

    /** The transport of a session that is made only to be looked into. */
    private static final class NoClient implements McpServerTransport {

        @Override
        public Mono<Void> sendMessage(McpSchema.JSONRPCMessage message) {
            return Mono.empty();
        }

        @Override
        public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
            throw new UnsupportedOperationException("This session gets no messages");
        }

        @Override
        public Mono<Void> closeGracefully() {
            return Mono.empty();
        }
    }
}
