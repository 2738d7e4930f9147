package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CompleteResult;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCNotification;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import io.modelcontextprotocol.spec.McpSchema.ListPromptsResult;
import io.modelcontextprotocol.spec.McpSchema.ListResourceTemplatesResult;
import io.modelcontextprotocol.spec.McpSchema.ListResourcesResult;
import io.modelcontextprotocol.spec.McpSchema.ListToolsResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceTemplate;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * Stands between a stateless server and its transport, and adds the skills to the server's answers. With no session to
 * notify, nothing needs to be kept.
 */
final class StatelessTransport implements McpStatelessServerTransport {

    private final McpStatelessServerTransport transport;
    private final McpSkills skills;

    StatelessTransport(McpStatelessServerTransport transport, McpSkills skills) {
        this.transport = transport;
        this.skills = skills;
    }

    @Override
    public void setMcpHandler(McpStatelessServerHandler server) {
        transport.setMcpHandler(new McpStatelessServerHandler() {
            @Override
            public Mono<JSONRPCResponse> handleRequest(McpTransportContext context, JSONRPCRequest request) {
                return new Exchange(server, context, request).answer();
            }

            @Override
            public Mono<Void> handleNotification(McpTransportContext context, JSONRPCNotification notification) {
                return server.handleNotification(context, notification);
            }
        });
    }

    @Override
    public List<String> protocolVersions() {
        return transport.protocolVersions();
    }

    @Override
    public void close() {
        transport.close();
    }

    @Override
    public Mono<Void> closeGracefully() {
        return transport.closeGracefully();
    }

    /** The application's own item wins a name. */
    private static <T> List<T> merge(List<T> theirs, List<T> ours, Function<T, String> key) {
        Map<String, T> all = new LinkedHashMap<>();
        Stream.concat(theirs.stream(), ours.stream()).forEach(item -> all.putIfAbsent(key.apply(item), item));
        return List.copyOf(all.values());
    }

    private final class Exchange {
        private final McpStatelessServerHandler server;
        private final McpTransportContext context;
        private final JSONRPCRequest request;

        Exchange(McpStatelessServerHandler server, McpTransportContext context, JSONRPCRequest request) {
            this.server = server;
            this.context = context;
            this.request = request;
        }

        Mono<JSONRPCResponse> answer() {
            Map<?, ?> params = request.params() instanceof Map<?, ?> map ? map : Map.of();
            Map<?, ?> arguments = params.get("arguments") instanceof Map<?, ?> map ? map : Map.of();
            String name = Objects.toString(params.get("name"), "");
            String uri = Objects.toString(params.get("uri"), "");
            return switch (request.method()) {
                case McpSchema.METHOD_PROMPT_LIST ->
                    extend(
                            ListPromptsResult.class,
                            theirs -> ListPromptsResult.builder(merge(theirs.prompts(), skills.prompts(), Prompt::name))
                                    .build());
                case McpSchema.METHOD_RESOURCES_LIST ->
                    extend(
                            ListResourcesResult.class,
                            theirs -> ListResourcesResult.builder(
                                            merge(theirs.resources(), skills.resources(), Resource::uri))
                                    .build());
                case McpSchema.METHOD_RESOURCES_TEMPLATES_LIST ->
                    extend(
                            ListResourceTemplatesResult.class,
                            theirs -> ListResourceTemplatesResult.builder(merge(
                                            theirs.resourceTemplates(),
                                            List.of(McpSkills.FILES),
                                            ResourceTemplate::uriTemplate))
                                    .build());
                case McpSchema.METHOD_TOOLS_LIST ->
                    extend(
                            ListToolsResult.class,
                            theirs -> ListToolsResult.builder(merge(theirs.tools(), skills.tools(), Tool::name))
                                    .build());
                case McpSchema.METHOD_PROMPT_GET ->
                    answerIf(
                            McpSchema.METHOD_PROMPT_LIST,
                            list -> lacksPrompt(list, name),
                            skills.prompt(name, arguments));
                case McpSchema.METHOD_RESOURCES_READ ->
                    answerIf(
                            McpSchema.METHOD_RESOURCES_LIST,
                            list -> skills.serves(uri)
                                    && list instanceof ListResourcesResult theirs
                                    && theirs.resources().stream()
                                            .map(Resource::uri)
                                            .noneMatch(uri::equals),
                            skills.read(uri));
                case McpSchema.METHOD_TOOLS_CALL ->
                    !skills.hasTool(name)
                            ? passOn()
                            : answerIf(
                                    McpSchema.METHOD_TOOLS_LIST,
                                    list -> list instanceof ListToolsResult theirs
                                            && theirs.tools().stream()
                                                    .map(Tool::name)
                                                    .noneMatch(name::equals),
                                    skills.call(name, arguments));
                case McpSchema.METHOD_COMPLETION_COMPLETE ->
                    complete(params.get("ref") instanceof Map<?, ?> ref ? ref : Map.of());
                default -> passOn();
            };
        }

        /** The server would refuse to complete the arguments of a prompt or template that it does not know. */
        private Mono<JSONRPCResponse> complete(Map<?, ?> reference) {
            Mono<?> none = Mono.just(new CompleteResult(new CompleteResult.CompleteCompletion(List.of(), 0, false)));
            String name = Objects.toString(reference.get("name"), "");
            return SkillUri.TEMPLATE.equals(reference.get("uri"))
                    ? respond(none)
                    : answerIf(
                            McpSchema.METHOD_PROMPT_LIST,
                            list -> skills.hasPrompt(name) && lacksPrompt(list, name),
                            none);
        }

        private static boolean lacksPrompt(Object list, String name) {
            return list instanceof ListPromptsResult theirs
                    && theirs.prompts().stream().map(Prompt::name).noneMatch(name::equals);
        }

        private Mono<JSONRPCResponse> passOn() {
            return Mono.defer(() -> server.handleRequest(context, request));
        }

        private <T> Mono<JSONRPCResponse> extend(Class<T> type, Function<T, T> withOurs) {
            return passOn().flatMap(response -> type.isInstance(response.result())
                    ? respond(McpSkills.blocking(() -> withOurs.apply(type.cast(response.result()))))
                    : Mono.just(response));
        }

        /** Asks for the server's own list first. It has none if the application turned that capability off. */
        private Mono<JSONRPCResponse> answerIf(String listMethod, Predicate<Object> isOurs, Mono<?> ours) {
            return server.handleRequest(context, new JSONRPCRequest(listMethod, request.id(), Map.of()))
                    .map(list -> list.result() != null && isOurs.test(list.result()))
                    .onErrorReturn(McpError.class, false)
                    .flatMap(yes -> yes ? respond(ours) : passOn());
        }

        private Mono<JSONRPCResponse> respond(Mono<?> result) {
            return result.map(value -> JSONRPCResponse.result(request.id(), value))
                    .onErrorResume(
                            McpError.class, e -> Mono.just(JSONRPCResponse.error(request.id(), e.getJsonRpcError())));
        }
    }
}
