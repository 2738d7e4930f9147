package io.skillregistry.spring.ai;

import io.skillregistry.agent.Placement;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code skills.ai} properties. They are read once, and a bad value fails start-up.
 *
 * @param enabled Whether every injected ChatClient.Builder gets the advisor. The SkillsAdvisor bean is there either way.
 * @param slashCommands Whether a user message "/name arguments" invokes a skill. Turn it off if the user message holds other people's text.
 * @param carryOverBudget Most characters of instructions that a request repeats for skills loaded on earlier turns, newest first.
 * @param placement Where the list of skills goes. With first-message or system, a provider can cache it from turn to turn; with latest-message it cannot.
 * @param tools Whether the model can call tools. If not, it gets neither tools nor the list, only slash commands and the skills that the application loads.
 * @param memoryPerTenant Whether your chat memory keeps tenants apart itself. If not, a conversation id belongs to the first tenant that uses it.
 */
@ConfigurationProperties("skills.ai")
public record SkillsAiProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean slashCommands,
        @DefaultValue("50000") int carryOverBudget,
        @DefaultValue("first-message") Placement placement,
        @DefaultValue("true") boolean tools,
        @DefaultValue("false") boolean memoryPerTenant) {}
