package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.observation.ObservationRegistry;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.GetPromptResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.PromptArgument;
import io.modelcontextprotocol.spec.McpSchema.PromptMessage;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceResult;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceTemplate;
import io.modelcontextprotocol.spec.McpSchema.Role;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool.Result;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.internal.TurnEvents;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** One view as MCP prompts, resources and tools. Every answer is from the states as they now stand. */
final class McpSkills {

    static final ResourceTemplate FILES = ResourceTemplate.builder(SkillUri.TEMPLATE, "skill-file")
            .description("A file of an active skill, by the skill's command name and the file's path.")
            .build();

    private static final Log LOG = LogFactory.getLog(McpSkills.class);
    private static final String ARGUMENTS = "arguments";

    /** Some clients show their model no more of a tool's description than this. */
    private static final int SHOWN_BYTES = 2000;

    private final SkillView view;
    private final SkillAgent agent;
    private final TurnEvents events;
    private final int maxResourceBytes;

    McpSkills(
            Registry registry,
            SkillView view,
            ApplicationEventPublisher events,
            ObservationRegistry observations,
            int maxResourceBytes) {
        this.view = view;
        this.agent = SkillAgent.builder(registry).build();
        this.events = new TurnEvents(view, events, observations, null, null);
        this.maxResourceBytes = maxResourceBytes;
    }

    /** The server does not know what its client's model has seen, so each call is a turn of its own. */
    private Turn turn() {
        return agent.turn(null, List.of(view)).listener(events);
    }

    /** Returns what the lists are made from: while it is equal, so are they. */
    List<Skill> version() {
        return view.listEnabled();
    }

    List<Prompt> prompts() {
        return addressable(SkillAgent.commands(view))
                .map(skill -> Prompt.builder(skill.commandName())
                        .description(SkillAgent.summary(skill.description()))
                        .arguments(List.of(PromptArgument.builder(ARGUMENTS)
                                .description(
                                        skill.argumentHint().isEmpty()
                                                ? "Anything to pass to the skill."
                                                : SkillAgent.summary(skill.argumentHint()))
                                .required(false)
                                .build()))
                        .build())
                .toList();
    }

    List<Resource> resources() {
        return addressable(loadable())
                .map(skill -> Resource.builder(SkillUri.ofSkillFile(skill.commandName()), skill.commandName())
                        .description(SkillAgent.summary(skill.description()))
                        .mimeType(FileContents.MARKDOWN)
                        .build())
                .toList();
    }

    /** All are always listed, because a client may keep its first list. */
    List<Tool> tools() {
        return SkillAgent.tools().stream()
                .map(tool -> Tool.builder(
                                tool.name(),
                                JsonMapper.shared()
                                        .readValue(tool.schema(), new TypeReference<Map<String, Object>>() {}))
                        .description(
                                tool.name().equals(io.skillregistry.agent.Tool.SKILL)
                                        ? directory()
                                        : tool.description())
                        .annotations(ToolAnnotations.builder()
                                .readOnlyHint(true)
                                .openWorldHint(false)
                                .build())
                        .build())
                .toList();
    }

    /** A tool's description is the one text of a server that every client shows its model. */
    private String directory() {
        String section = loadable().promptSection("");
        if (section.isEmpty()) {
            return "Loads a skill and returns its instructions. No skill is active now.";
        }
        return hasTool(io.skillregistry.agent.Tool.SEARCH) && section.getBytes(UTF_8).length > SHOWN_BYTES
                ? "If this list is cut short, find the other skills with the SearchSkills tool. " + section
                : section;
    }

    boolean hasTool(String name) {
        return SkillAgent.tools().stream().anyMatch(tool -> tool.name().equals(name));
    }

    Mono<CallToolResult> call(String tool, @Nullable Map<?, ?> arguments) {
        return blocking(() -> {
            try (Turn turn = turn()) {
                Result result = turn.call(tool, JsonMapper.shared().writeValueAsString(arguments));
                return CallToolResult.builder()
                        .addTextContent(result.text())
                        .isError(result.failed())
                        .build();
            }
        });
    }

    Mono<GetPromptResult> prompt(String name, @Nullable Map<?, ?> given) {
        return blocking(() -> {
            SkillView commands = SkillAgent.commands(view);
            Skill skill =
                    named(commands, name).orElseThrow(() -> error(ErrorCodes.INVALID_PARAMS, "Invalid prompt name"));
            String text;
            try (Turn turn = turn()) {
                text = turn.invoke(skill.fullName(), given == null ? "" : Objects.toString(given.get(ARGUMENTS), ""));
            } catch (SkillException e) {
                throw unreadable(e);
            }
            return GetPromptResult.builder(List.of(new PromptMessage(
                            Role.USER, TextContent.builder(text).build())))
                    .description(SkillAgent.summary(skill.description()))
                    .build();
        });
    }

    boolean hasPrompt(String name) {
        return named(SkillAgent.commands(view), name).isPresent();
    }

    /** Returns whether the URI is under an active skill. */
    boolean serves(String uri) {
        return SkillUri.parse(uri)
                .flatMap(file -> named(loadable(), file.commandName()))
                .isPresent();
    }

    Mono<ReadResourceResult> read(String uri) {
        return blocking(() -> {
            SkillUri file = SkillUri.parse(uri).orElseThrow(() -> McpError.RESOURCE_NOT_FOUND.apply(uri));
            Skill skill =
                    named(loadable(), file.commandName()).orElseThrow(() -> McpError.RESOURCE_NOT_FOUND.apply(uri));
            try (InputStream in = skill.open(file.path())) {
                byte[] bytes = in.readNBytes(maxResourceBytes + 1);
                if (bytes.length > maxResourceBytes) {
                    throw error(
                            ErrorCodes.INVALID_PARAMS,
                            "The file is larger than skills.mcp.max-resource-size (" + maxResourceBytes
                                    + " bytes). Raise that, or read text in parts with the ReadSkillFile tool.");
                }
                return ReadResourceResult.builder(List.of(FileContents.of(uri, file.path(), bytes)))
                        .build();
            } catch (SkillException e) {
                throw McpError.RESOURCE_NOT_FOUND.apply(uri);
            } catch (IOException e) {
                throw unreadable(e);
            }
        });
    }

    private SkillView loadable() {
        return view.forModel();
    }

    /** Of skills that share a command name, only one whose full name it is has it; the rest are never guessed at. */
    private static Optional<Skill> named(SkillView skills, String commandName) {
        try {
            return skills.findByPartialName(commandName)
                    .filter(skill -> skill.commandName().equals(commandName));
        } catch (AmbiguousSkillException e) {
            return Optional.empty();
        }
    }

    private static Stream<Skill> addressable(SkillView skills) {
        return skills.list().stream()
                .filter(skill -> named(skills, skill.commandName())
                        .filter(found -> found.fullName().equals(skill.fullName()))
                        .isPresent());
    }

    /** Skills are read from disk, which an event loop must not wait for. */
    static <T> Mono<T> blocking(Callable<T> work) {
        Mono<T> result = Mono.fromCallable(work);
        return Mono.defer(
                () -> Schedulers.isInNonBlockingThread() ? result.subscribeOn(Schedulers.boundedElastic()) : result);
    }

    /** The cause names paths of this machine, so it goes to the log alone. */
    private static McpError unreadable(Exception cause) {
        LOG.warn("An MCP client's read failed: " + cause.getMessage());
        return error(ErrorCodes.INTERNAL_ERROR, "The skill cannot be read just now. The server's log says why.");
    }

    private static McpError error(int code, String message) {
        return McpError.builder(code).message(message).build();
    }
}
