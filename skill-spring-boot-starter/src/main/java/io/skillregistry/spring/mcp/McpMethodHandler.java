package io.skillregistry.spring.mcp;

import static io.modelcontextprotocol.spec.McpSchema.METHOD_COMPLETION_COMPLETE;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_PROMPT_GET;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_PROMPT_LIST;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_RESOURCES_LIST;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_RESOURCES_READ;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_RESOURCES_TEMPLATES_LIST;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_TOOLS_CALL;
import static io.modelcontextprotocol.spec.McpSchema.METHOD_TOOLS_LIST;

import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CompleteResult;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.ListPromptsResult;
import io.modelcontextprotocol.spec.McpSchema.ListResourceTemplatesResult;
import io.modelcontextprotocol.spec.McpSchema.ListResourcesResult;
import io.modelcontextprotocol.spec.McpSchema.ListToolsResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceTemplate;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.mcp.Callers.Caller;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Answers one method from its caller's live view, for every kind of server and every protocol version. The application's
 * own items come first, and a request that is not about a skill goes on to the application's server.
 */
record McpMethodHandler(Callers callers, Manifests manifests, ListChanges changes, String method) {

    /**
     * The application's server, as one request sees it.
     *
     * @param ask runs a method with its parameters. The result is empty if that capability is off.
     * @param shows asks the server's tool filters
     */
    record Server(BiFunction<String, @Nullable Object, Mono<?>> ask, Function<Tool, Mono<Boolean>> shows) {

        <R, T> Mono<List<T>> own(String method, Class<R> type, Function<R, List<T>> items) {
            return Mono.defer(() -> ask.apply(method, Map.of())).cast(type).map(items);
        }
    }

    static final String EXTENSION = "io.modelcontextprotocol/skills";
    static final Map<String, Object> EXTENSION_SETTINGS = Map.of("directoryRead", true);

    private static final String SKILLS_LIST = "skills/list";
    private static final String SKILLS_GET = "skills/get";
    private static final String DIRECTORY_READ = "resources/directory/read";

    static final Set<String> EXTENSION_METHODS = Set.of(SKILLS_LIST, SKILLS_GET, DIRECTORY_READ);
    static final Set<String> BASE_METHODS = Set.of(
            METHOD_PROMPT_LIST,
            METHOD_PROMPT_GET,
            METHOD_RESOURCES_LIST,
            METHOD_RESOURCES_READ,
            METHOD_RESOURCES_TEMPLATES_LIST,
            METHOD_TOOLS_LIST,
            METHOD_TOOLS_CALL,
            METHOD_COMPLETION_COMPLETE);

    private static final Log LOG = LogFactory.getLog(McpMethodHandler.class);
    private static final ResourceTemplate FILES = ResourceTemplate.builder(SkillUri.TEMPLATE, "skill-file")
            .description("A file of an active skill, by the skill's command name and the file's path.")
            .build();
    private static final CompleteResult NO_COMPLETIONS =
            new CompleteResult(new CompleteResult.CompleteCompletion(List.of(), 0, false));

    /** Returns the method's result. It must be called on the request's thread, where the caller is known. */
    Mono<Object> answer(@Nullable Object given, Server server) {
        Map<?, ?> params = map(given);
        Map<?, ?> target = method.equals(METHOD_COMPLETION_COMPLETE) ? map(params.get("ref")) : params;
        String name = Objects.toString(target.get("name"), "");
        String uri = Objects.toString(target.get("uri"), "");
        Map<?, ?> arguments = map(params.get("arguments"));
        Page page = new Page(Objects.toString(params.get("cursor"), ""));

        Mono<List<Prompt>> prompts =
                server.own(METHOD_PROMPT_LIST, ListPromptsResult.class, ListPromptsResult::prompts);
        Mono<List<Tool>> tools = server.own(METHOD_TOOLS_LIST, ListToolsResult.class, ListToolsResult::tools);
        Mono<List<Resource>> resources =
                server.own(METHOD_RESOURCES_LIST, ListResourcesResult.class, ListResourcesResult::resources);
        Mono<List<ResourceTemplate>> templates = server.own(
                METHOD_RESOURCES_TEMPLATES_LIST,
                ListResourceTemplatesResult.class,
                ListResourceTemplatesResult::resourceTemplates);

        var unlessOwnPrompt = name.isEmpty() ? Mono.<List<Prompt>>empty() : lacking(prompts, Prompt::name, name);
        var unlessOwnTemplate = lacking(templates, ResourceTemplate::uriTemplate, SkillUri.TEMPLATE);

        Mono<?> ours = switch (method) {
            case METHOD_PROMPT_LIST -> withSkills(prompts, (skills, own) -> skills.prompts(own, page));
            case METHOD_PROMPT_GET ->
                withSkills(unlessOwnPrompt, (skills, own) -> skills.prompt(name, arguments))
                        .flatMap(Mono::justOrEmpty);
            case METHOD_TOOLS_LIST ->
                withSkills(tools, McpSkills::tools)
                        .flatMap(all -> Flux.fromIterable(all)
                                .filterWhen(tool -> server.shows().apply(tool).onErrorMap(McpMethodHandler::unreadable))
                                .collectList())
                        .map(shown -> Map.of("tools", shown));
            case METHOD_TOOLS_CALL ->
                McpSkills.hasTool(name)
                        ? withSkills(lacking(tools, Tool::name, name), (skills, own) -> skills.call(name, arguments))
                        : Mono.empty();
            case METHOD_RESOURCES_LIST -> withResources(resources, files -> files.list(page));
            case METHOD_RESOURCES_READ ->
                uri.startsWith(SkillUri.SCHEME)
                        ? withResources(lacking(resources, Resource::uri, uri), files -> files.read(uri))
                                .mapNotNull(found -> found.orElse(null))
                        : Mono.empty();
            case METHOD_RESOURCES_TEMPLATES_LIST ->
                withSkills(unlessOwnTemplate, (skills, own) -> Stream.concat(own.stream(), Stream.of(FILES)))
                        .map(all -> Map.of("resourceTemplates", all.toList()));
            // The server would refuse to complete the arguments of a prompt or template that it does not know.
            case METHOD_COMPLETION_COMPLETE ->
                uri.equals(SkillUri.TEMPLATE)
                        ? withSkills(unlessOwnTemplate, (skills, own) -> NO_COMPLETIONS)
                        : withSkills(unlessOwnPrompt, (skills, own) -> skills.command(name))
                                .filter(Optional::isPresent)
                                .map(found -> NO_COMPLETIONS);
            case SKILLS_LIST -> withResources(resources, files -> files.entries(page));
            case SKILLS_GET -> withResources(resources, files -> files.entry(uri));
            case DIRECTORY_READ -> withResources(resources, files -> files.directory(uri, page));
            default -> Mono.empty();
        };
        return ours.cast(Object.class)
                .switchIfEmpty(Mono.defer(() -> server.ask().apply(method, given)));
    }

    private <R> Mono<R> withResources(Mono<List<Resource>> resources, Function<SkillResources, R> work) {
        return withSkills(
                resources,
                (skills, own) -> work.apply(new SkillResources(skills.turn().skills(), manifests, own)));
    }

    /** Runs work on the caller's skills and one of the application's lists. With no such list, the result is empty. */
    private <T, R> Mono<R> withSkills(Mono<List<T>> list, BiFunction<McpSkills, List<T>, R> work) {
        Caller caller;
        try {
            caller = callers.current();
        } catch (RuntimeException e) {
            return list.flatMap(own -> Mono.error(unknownCaller(e)));
        }
        return list.flatMap(own -> McpSkills.blocking(() -> {
                    if (method.endsWith("/list")) {
                        changes.beforeList(caller);
                    }
                    try (Turn turn = callers.turn(caller)) {
                        return work.apply(new McpSkills(turn), own);
                    }
                })
                .onErrorMap(McpMethodHandler::unreadable));
    }

    /** Returns the list only if none of its items has the key. */
    private static <T> Mono<List<T>> lacking(Mono<List<T>> list, Function<T, String> key, String wanted) {
        return list.filter(own -> own.stream().map(key).noneMatch(wanted::equals));
    }

    private static Map<?, ?> map(@Nullable Object value) {
        return value instanceof Map<?, ?> map ? map : Map.of();
    }

    static McpError unknownCaller(RuntimeException cause) {
        return refusal("The server cannot tell whose skills to serve.", cause);
    }

    private static McpError unreadable(Throwable cause) {
        return cause instanceof McpError meant ? meant : refusal("The skills cannot be read just now.", cause);
    }

    /** The cause may name paths of this machine, so it goes to the log alone. */
    private static McpError refusal(String message, Throwable cause) {
        LOG.warn("An MCP call was refused. " + message, cause);
        return McpError.builder(ErrorCodes.INTERNAL_ERROR)
                .message(message + " The server's log says why.")
                .build();
    }
}
