package io.skillregistry.spring.mcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.Result;
import io.modelcontextprotocol.modern.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpFeature;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.feature.ServerChange;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.server.McpRequestHandler;
import io.modelcontextprotocol.server.transport.ServerHttpHeaderValidator;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse.JSONRPCError;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.ai.mcp.server.common.autoconfigure.properties.McpServerProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * Serves protocol 2026-07-28, which the SDK calls modern, on the endpoint of Spring AI's server and with that server's
 * handlers. A client that speaks both protocols prefers this one, so it must find the application's own tools here too.
 */
final class ModernServer implements ApplicationListener<ApplicationContextEvent> {

    private static final String FIRST_VERSION = "2026-07-28";

    /** It is built at the end of the start, when Spring AI's server has handed over its handlers. */
    private final Supplier<HttpServletMcpTransport> servlet;

    private final String endpoint;
    private final ApplicationContext context;

    ModernServer(
            ServerHooks hooks,
            ListChanges changes,
            McpServerProperties properties,
            String endpoint,
            JsonMapper json,
            ApplicationContext context) {
        this.context = context;
        this.endpoint = endpoint;
        this.servlet = SingletonSupplier.of(() -> HttpServletMcpTransport.builder(McpServer.builder()
                        .serverInfo(Implementation.builder(properties.getName(), properties.getVersion())
                                .build())
                        .instructions(properties.getInstructions())
                        .feature(new Handlers(hooks.handlers(), json))
                        .subscriptions(() -> changesOfCaller(changes))
                        .build())
                .endpoint(endpoint)
                .httpHeaderValidator(ServerHttpHeaderValidator.NOOP)
                .build());
    }

    /** Being a route, it passes the same filters and interceptors as Spring AI's. {@link Origins} has checked it too. */
    RouterFunction<ServerResponse> route() {
        return RouterFunctions.route(
                RequestPredicates.POST(endpoint)
                        .and(RequestPredicates.headers(headers -> headers.header("MCP-Protocol-Version").stream()
                                .anyMatch(version -> version.compareTo(FIRST_VERSION) >= 0))),
                call -> ServerResponse.ok().build((request, response) -> {
                    servlet.get().service(request, response);
                    return null;
                }));
    }

    /** The SDK subscribes on the thread of the client's {@code subscriptions/listen}, where the caller is known. */
    private static Flux<ServerChange> changesOfCaller(ListChanges changes) {
        Map<String, ServerChange> byMethod = Map.of(
                ListChanges.PROMPTS, new ServerChange.PromptsListChanged(),
                ListChanges.RESOURCES, new ServerChange.ResourcesListChanged(),
                ListChanges.TOOLS, new ServerChange.ToolsListChanged());
        return Flux.create(sink -> {
            Sessionless listener = new Sessionless(method -> sink.next(requireNonNull(byMethod.get(method))));
            try {
                changes.watch(listener, byMethod.keySet());
                sink.onDispose(() -> changes.forget(listener));
            } catch (RuntimeException e) {
                sink.error(translate(McpMethodHandler.unknownCaller(e)));
            }
        });
    }

    /** An SDK that does not fit fails the start. At the end, clients' open streams would hold up a graceful shutdown. */
    @Override
    public void onApplicationEvent(ApplicationContextEvent event) {
        if (event.getApplicationContext().equals(context)) {
            HttpServletMcpTransport built = servlet.get();
            if (event instanceof ContextClosedEvent) {
                built.closeGracefully();
            }
        }
    }

    /** This protocol has no code of its own for a resource that is not found. */
    private static McpException translate(McpError classic) {
        JSONRPCError error = classic.getJsonRpcError();
        int code = error.code() == ErrorCodes.RESOURCE_NOT_FOUND ? ErrorCodes.INVALID_PARAMS : error.code();
        return new McpException(code, error.message(), error.data());
    }

    private record Handlers(Map<String, McpRequestHandler<Object>> byMethod, JsonMapper json) implements McpFeature {

        @Override
        public Set<String> methods() {
            return byMethod.keySet();
        }

        @Override
        public void capabilities(ServerCapabilities.Builder capabilities) {
            for (String method : methods()) {
                switch (method) {
                    case McpSchema.METHOD_PROMPT_LIST -> capabilities.prompts(false);
                    case McpSchema.METHOD_TOOLS_LIST -> capabilities.tools(false);
                    case McpSchema.METHOD_COMPLETION_COMPLETE -> capabilities.completions();
                    case McpSchema.METHOD_RESOURCES_LIST ->
                        capabilities
                                .resources(false, false)
                                .extension(McpMethodHandler.EXTENSION, McpMethodHandler.EXTENSION_SETTINGS);
                    default -> {}
                }
            }
        }

        @Override
        public Mono<McpAsyncResponse<Fields>> handle(McpRequestContext context, Object params) {
            boolean cacheable =
                    context.method().endsWith("/list") || context.method().endsWith("/read");
            return requireNonNull(byMethod.get(context.method()))
                    .handle(Sessionless.exchange(context.transportContext()), params)
                    .map(result -> {
                        Map<String, Object> fields = json.convertValue(result, new TypeReference<>() {});
                        fields.put("resultType", "complete");
                        return McpAsyncResponse.result(
                                new Fields(cacheable ? SkillResources.complete(fields) : fields));
                    })
                    .onErrorMap(McpError.class, ModernServer::translate);
        }
    }

    /** A result that is already in the form of JSON. */
    record Fields(@JsonValue Map<String, Object> all) implements Result {

        @Override
        public String resultType() {
            return "complete";
        }

        @Override
        public Map<String, Object> meta() {
            return Map.of();
        }
    }
}
