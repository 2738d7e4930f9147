package io.skillregistry.spring.mcp;

import static io.skillregistry.agent.Tool.SEARCH;
import static io.skillregistry.agent.Tool.SKILL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.GetPromptResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.PromptArgument;
import io.modelcontextprotocol.spec.McpSchema.PromptMessage;
import io.modelcontextprotocol.spec.McpSchema.Role;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool.Result;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** One caller's skills as prompts and tools, for one call. The application's own prompt or tool keeps its name. */
record McpSkills(Turn turn) {

    private static final String ARGUMENTS = "arguments";

    /** Some clients show their model no more of a tool's description than this. */
    private static final int SHOWN_BYTES = 2000;

    Map<String, Object> prompts(List<Prompt> own, Page page) {
        SkillView commands = SkillAgent.commands(turn.skills());
        Set<String> taken = own.stream().map(Prompt::name).collect(toSet());
        return page.of(
                "prompts",
                own,
                turn.skills().commands(),
                Skill::fullName,
                skill -> Optional.of(skill)
                        .filter(each -> SkillUri.isAddressable(commands, each) && !taken.contains(each.commandName()))
                        .map(McpSkills::describe));
    }

    private static Prompt describe(Skill skill) {
        String hint = skill.argumentHint();
        return Prompt.builder(skill.commandName())
                .description(SkillAgent.summary(skill.description()))
                .arguments(List.of(PromptArgument.builder(ARGUMENTS)
                        .description(hint.isEmpty() ? "Anything to pass to the skill." : SkillAgent.summary(hint))
                        .required(false)
                        .build()))
                .build();
    }

    Optional<Skill> command(String name) {
        return SkillUri.named(SkillAgent.commands(turn.skills()), name);
    }

    Optional<GetPromptResult> prompt(String name, Map<?, ?> arguments) {
        return command(name).map(skill -> {
            String text;
            try {
                text = turn.invoke(skill.fullName(), Objects.toString(arguments.get(ARGUMENTS), ""));
            } catch (SkillException e) {
                // Only this failure is the client's to put right. The others may name paths of this machine.
                String why = String.valueOf(e.getMessage());
                throw e.getCause() instanceof IllegalArgumentException ? invalid(why) : e;
            }
            return GetPromptResult.builder(List.of(new PromptMessage(
                            Role.USER, TextContent.builder(text).build())))
                    .description(SkillAgent.summary(skill.description()))
                    .build();
        });
    }

    /** All are always listed, because a client may keep its first list. */
    List<Tool> tools(List<Tool> own) {
        Stream<Tool> ours = SkillAgent.tools().stream()
                .filter(tool -> own.stream().map(Tool::name).noneMatch(tool.name()::equals))
                .map(tool -> Tool.builder(
                                tool.name(),
                                JsonMapper.shared()
                                        .readValue(tool.schema(), new TypeReference<Map<String, Object>>() {}))
                        .description(tool.name().equals(SKILL) ? directory() : tool.description())
                        .annotations(ToolAnnotations.builder()
                                .readOnlyHint(true)
                                .openWorldHint(false)
                                .build())
                        .build());
        return Stream.concat(own.stream(), ours).toList();
    }

    /** A tool's description is the one text of a server that every client shows its model. */
    String directory() {
        String section = turn.skills().forModel().promptSection("");
        if (section.isEmpty()) {
            return "Loads a skill and returns its instructions. No skill is active now.";
        }
        return hasTool(SEARCH) && section.getBytes(UTF_8).length > SHOWN_BYTES
                ? "If this list is cut short, find the other skills with the SearchSkills tool. " + section
                : section;
    }

    static boolean hasTool(String name) {
        return SkillAgent.tools().stream().anyMatch(tool -> tool.name().equals(name));
    }

    CallToolResult call(String tool, Map<?, ?> arguments) {
        Result result = turn.call(tool, JsonMapper.shared().writeValueAsString(arguments));
        return CallToolResult.builder()
                .addTextContent(result.text())
                .isError(result.failed())
                .build();
    }

    /** Skills are read from disk, which an event loop must not wait for. */
    static <T> Mono<T> blocking(Callable<T> work) {
        Mono<T> result = Mono.fromCallable(work);
        return Mono.defer(
                () -> Schedulers.isInNonBlockingThread() ? result.subscribeOn(Schedulers.boundedElastic()) : result);
    }

    static McpError invalid(String message) {
        return McpError.builder(ErrorCodes.INVALID_PARAMS).message(message).build();
    }
}
