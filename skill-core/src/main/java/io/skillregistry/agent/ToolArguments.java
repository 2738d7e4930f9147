package io.skillregistry.agent;

import static java.util.stream.Collectors.joining;

import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import io.skillregistry.agent.BuiltInTool.Mistake;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The arguments of one call to a built-in tool, read as leniently as models write them. */
record ToolArguments(Tool tool, Map<?, ?> values) {

    /** Anything but a JSON object counts as no arguments, so that the tool answers with what it takes. */
    static ToolArguments parse(Tool tool, String json) {
        try {
            return new ToolArguments(
                    tool, JsonMapper.shared().readValue(json, Object.class) instanceof Map<?, ?> map ? map : Map.of());
        } catch (JacksonException e) {
            return new ToolArguments(tool, Map.of());
        }
    }

    String optional(String name) {
        return text(values.get(name));
    }

    String required(String name) {
        String value = optional(name).strip();
        if (value.isEmpty()) {
            throw new Mistake(
                    "\"" + name + "\" is missing. Call " + tool.name() + " again with JSON that fits " + tool.schema());
        }
        return value;
    }

    /** Returns a whole number that is not negative, or tells the model what the argument must be. */
    long number(String name, long otherwise, String mustBe) {
        String text = optional(name).strip();
        if (!text.isEmpty() && !text.matches("\\d{1,18}(\\.0)?")) {
            throw new Mistake("The " + name + " must be " + mustBe + ".");
        }
        return text.isEmpty() ? otherwise : Long.parseLong(text.replace(".0", ""));
    }

    /** Returns the skill that the call names. Models sometimes copy the slash of a command into the name. */
    Skill skill(SkillView view) {
        String name = required("skill");
        return view.get(name).orElseGet(() -> view.require(name.startsWith("/") ? name.substring(1) : name));
    }

    /** Models send numbers, lists and objects where the schema asks for a string. */
    private static String text(@Nullable Object value) {
        if (value instanceof Collection<?> values) {
            return values.stream().map(ToolArguments::text).collect(joining(" "));
        }
        return value instanceof Map ? JsonMapper.shared().writeValueAsString(value) : Objects.toString(value, "");
    }
}
