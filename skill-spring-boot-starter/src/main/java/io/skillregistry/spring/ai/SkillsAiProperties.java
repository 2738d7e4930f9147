package io.skillregistry.spring.ai;

import org.springframework.boot.context.properties.ConfigurationProperties;

/** The {@code skills.ai} properties. Bound once at start-up, where a bad value fails; not for use by several threads. */
@ConfigurationProperties("skills.ai")
public class SkillsAiProperties {

    /** Whether every injected ChatClient.Builder gets the advisor. The SkillsAdvisor bean is there either way. */
    private boolean enabled = true;

    /**
     * Whether a user message "/name arguments" invokes a skill. Turn it off if the user message holds other people's
     * text.
     */
    private boolean slashCommands = true;

    /** Most characters of instructions that a request repeats for skills loaded on earlier turns, newest first. */
    private int carryOverBudget = 50_000;

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public boolean isSlashCommands() {
        return slashCommands;
    }

    public void setSlashCommands(boolean slashCommands) {
        this.slashCommands = slashCommands;
    }

    public int getCarryOverBudget() {
        return carryOverBudget;
    }

    public void setCarryOverBudget(int carryOverBudget) {
        this.carryOverBudget = carryOverBudget;
    }
}
