package io.skillregistry.spring.mcp;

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
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import reactor.core.publisher.Mono;

/**
 * Puts {@link Answers} in front of the handlers of Spring AI's server. The SDK has no public way to add a method or to
 * answer a list on request, so this class alone reads its private fields: the table of handlers, which a server of any
 * kind hands to its transport, and the tool filter.
 */
final class ServerHooks {

    private static final String HANDLERS = "requestHandlers";

    private final Callers callers;
    private final Manifests manifests;
    private final ListChanges changes;
    private final ServerCapabilities.Builder capabilities;
    private final Map<String, McpRequestHandler<Object>> handlers = new ConcurrentHashMap<>();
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
        extensions.put(Answers.EXTENSION, Answers.EXTENSION_SETTINGS);
        capabilities.extensions(extensions);
    }

    /** Returns a stand-in for a transport, which adds the skills to whatever a server hands to it. */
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
            Map<String, McpStatelessRequestHandler<?>> table = field(server, HANDLERS);
            join(
                    table,
                    theirs -> (McpRequestHandler<Object>) (exchange, params) ->
                            theirs.handle(exchange.transportContext(), params).cast(Object.class),
                    ours -> (McpStatelessRequestHandler<Object>)
                            (context, params) -> ours.handle(Sessionless.exchange(context), params));
        } else if (server instanceof McpStreamableServerSession.Factory factory) {
            joinStateful(factory);
            return (McpStreamableServerSession.Factory) request -> {
                McpStreamableServerSession.McpStreamableServerSessionInit start = factory.startSession(request);
                watch(start.session());
                return start;
            };
        } else if (server instanceof McpServerSession.Factory factory) {
            return (McpServerSession.Factory) transport -> {
                McpServerSession session = factory.create(transport);
                joinStateful(session);
                watch(session);
                return session;
            };
        }
        return server;
    }

    private void joinStateful(Object holder) {
        Map<String, McpRequestHandler<?>> table = field(holder, HANDLERS);
        join(table, theirs -> theirs, ours -> ours);
    }

    /** Takes over each method whose capability is on. All the sessions of a server share one table. */
    private synchronized <H> void join(
            Map<String, H> table, Function<H, McpRequestHandler<?>> from, Function<McpRequestHandler<Object>, H> to) {
        if (!handlers.isEmpty()) {
            return;
        }
        Map<String, H> own = Map.copyOf(table);
        Set<String> methods = new HashSet<>(Answers.BASE_METHODS);
        methods.retainAll(own.keySet());
        if (methods.contains(McpSchema.METHOD_RESOURCES_READ)) {
            methods.addAll(Answers.EXTENSION_METHODS);
        }
        for (String method : methods) {
            Answers answers = new Answers(callers, manifests, changes, method);
            McpRequestHandler<Object> ours = (exchange, params) -> answers.answer(
                    params,
                    new Answers.Server(
                            (asked, given) -> Mono.justOrEmpty(own.get(asked))
                                    .flatMap(theirs -> from.apply(theirs).handle(exchange, given)),
                            tool -> toolFilter.isVisible(exchange.transportContext(), tool)));
            handlers.put(method, ours);
            table.put(method, to.apply(ours));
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

    /** Lets the server's tool filters decide on the skill tools too. A synchronous server wraps an asynchronous one. */
    void useToolFilterOf(Object server) {
        boolean wraps = server instanceof McpSyncServer || server instanceof McpStatelessSyncServer;
        toolFilter = field(server, wraps ? "asyncServer.toolFilter" : "toolFilter");
    }

    /** Returns the handlers by method, once the server has been built. */
    Map<String, McpRequestHandler<Object>> handlers() {
        return handlers;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T field(Object owner, String name) {
        DirectFieldAccessor fields = new DirectFieldAccessor(owner);
        Object value = fields.isReadableProperty(name) ? fields.getPropertyValue(name) : null;
        if (value == null) {
            throw new IllegalStateException("Skills cannot be served on this version of the MCP Java SDK, as "
                    + owner.getClass().getName() + " has no " + name + ". Use 2.1 or 2.2, or turn skills.mcp off.");
        }
        return (T) value;
    }
}
