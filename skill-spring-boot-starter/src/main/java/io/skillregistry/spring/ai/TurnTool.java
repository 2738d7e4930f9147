package io.skillregistry.spring.ai;

import io.skillregistry.spring.internal.ModelTool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.metadata.ToolMetadata;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A tool of one request. Spring AI fails a request that calls a tool it does not hold, so it is given all of them; each
 * round offers the model only some, and each checks permission when it runs.
 */
sealed interface TurnTool extends ToolCallback {

    boolean isOffered(Offer offer);

    /** Whether a request has use for each of the registry's own tools. */
    record Offer(boolean skill, boolean readFile, boolean search) {}

    static List<TurnTool> all(InForce skills, List<Tie> ties) {
        List<TurnTool> tools = new ArrayList<>();
        for (ModelTool tool : ModelTool.values()) {
            tools.add(new Own(tool, skills));
        }
        ties.forEach(tie -> tools.add(new Tied(tie, skills)));
        return tools;
    }

    record Own(ModelTool tool, InForce skills) implements TurnTool {

        private static final List<ToolDefinition> DEFINITIONS = Stream.of(ModelTool.values())
                .map(tool -> ToolDefinition.builder()
                        .name(tool.toolName())
                        .description(tool.description())
                        .inputSchema(tool.schema())
                        .build())
                .toList();

        @Override
        @SuppressWarnings("EnumOrdinal") // The list is made from values().
        public ToolDefinition getToolDefinition() {
            return DEFINITIONS.get(tool.ordinal());
        }

        @Override
        public boolean isOffered(Offer offer) {
            return switch (tool) {
                case SKILL -> offer.skill();
                case READ_FILE -> offer.readFile();
                case SEARCH -> offer.search();
            };
        }

        @Override
        public String call(String input) {
            return tool.run(skills, parse(input)).text();
        }

        @Override
        public String call(String input, @Nullable ToolContext context) {
            return call(input);
        }

        /** With no arguments, the tool answers with what it takes. */
        static Map<?, ?> parse(@Nullable String input) {
            try {
                return input != null && JsonMapper.shared().readValue(input, Object.class) instanceof Map<?, ?> map
                        ? map
                        : Map.of();
            } catch (JacksonException e) {
                return Map.of();
            }
        }
    }

    /** One tool name, and its callback for each skill that grants it. */
    record Tie(ToolDefinition definition, Map<String, ToolCallback> bySkill) {

        static List<Tie> of(List<SkillTools> all) {
            Map<String, Tie> byName = new LinkedHashMap<>();
            for (SkillTools tools : all) {
                for (ToolCallback tool : tools.tools()) {
                    ToolDefinition definition = tool.getToolDefinition();
                    Tie tie = byName.computeIfAbsent(
                            definition.name(), name -> new Tie(definition, new LinkedHashMap<>()));
                    if (!tie.definition().description().equals(definition.description())
                            || !tie.definition().inputSchema().equals(definition.inputSchema())
                            || Stream.of(ModelTool.values())
                                    .anyMatch(own -> own.toolName().equals(definition.name()))) {
                        throw new IllegalArgumentException("The tool " + definition.name() + " of skill "
                                + tools.skill() + " has the name of a different tool. Rename it.");
                    }
                    tie.bySkill().put(tools.skill(), tool);
                }
            }
            return List.copyOf(byName.values());
        }
    }

    record Tied(Tie tie, InForce skills) implements TurnTool {

        @Override
        public ToolDefinition getToolDefinition() {
            return tie.definition();
        }

        /** A refusal must go back to the model, even from a tool whose result goes straight to the user. */
        @Override
        public ToolMetadata getToolMetadata() {
            return granted()
                    .map(ToolCallback::getToolMetadata)
                    .orElseGet(() -> ToolMetadata.builder().build());
        }

        @Override
        public boolean isOffered(Offer offer) {
            return granted().isPresent();
        }

        @Override
        public String call(String input) {
            return call(input, null);
        }

        @Override
        public String call(String input, @Nullable ToolContext context) {
            return granted()
                    .map(tool -> Optional.ofNullable(tool.call(input, context)).orElse(""))
                    .orElse("This tool is not available now: no skill that provides it is loaded. Load the skill that"
                            + " fits the task if one is listed, or go on without the tool.");
        }

        private Optional<ToolCallback> granted() {
            for (Map.Entry<String, ToolCallback> each : tie.bySkill().entrySet()) {
                if (skills.grantsTools(each.getKey())) {
                    return Optional.of(each.getValue());
                }
            }
            return Optional.empty();
        }
    }
}
