package io.skillregistry.spring.ai;

import io.skillregistry.agent.TurnParameters;
import java.util.ArrayList;
import java.util.List;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.util.Assert;

/**
 * Ties an application's tools to a skill: the model is offered them, and they run, only while that skill is loaded in
 * the conversation. A tenant's own skill of the same name grants nothing. Beans of this type are picked up, and an MCP
 * server does not publish their tools. Immutable.
 */
public final class SkillTools {

    /**
     * The key in a tied tool's {@code ToolContext} for the {@link io.skillregistry.Skill} that grants it. The tenant's id,
     * if the request has one, is under {@link SkillsAdvisor#TENANT}.
     */
    public static final String SKILL = TurnParameters.SKILL;

    /** A tool, and the pattern of the skills that grant it. */
    record Tied(String pattern, ToolCallback tool) {
        String name() {
            return tool.getToolDefinition().name();
        }
    }

    final List<Tied> tied;

    private SkillTools(String pattern, List<ToolCallback> tools) {
        this.tied = tools.stream().map(tool -> new Tied(pattern, tool)).toList();
    }

    /**
     * Ties tools to a skill, or to each skill that fits a pattern.
     *
     * @param skill a full name, in which {@code *} stands for any text. If it fits no skill, start-up logs a warning.
     * @param tools each a {@link ToolCallback}, a {@link ToolCallbackProvider}, or an object with {@code @Tool} methods
     * @throws RuntimeException if the name is blank, or an object has no tool
     */
    public static SkillTools of(String skill, Object... tools) {
        Assert.hasText(skill, "Give the full name of the skill that grants the tools");
        List<ToolCallback> callbacks = new ArrayList<>();
        for (Object tool : tools) {
            if (tool instanceof ToolCallback callback) {
                callbacks.add(callback);
            } else if (tool instanceof ToolCallbackProvider provider) {
                callbacks.addAll(List.of(provider.getToolCallbacks()));
            } else {
                callbacks.addAll(List.of(ToolCallbacks.from(tool)));
            }
        }
        return new SkillTools(skill, callbacks);
    }
}
