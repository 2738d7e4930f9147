package io.skillregistry.spring.internal;

import io.skillregistry.Registry;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.ai.SkillsAiProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;

/**
 * Applies the {@code skills.ai} properties, the store of loaded skills and the shell to an agent. The auto-configurations
 * for Spring AI and LangChain4j both import it, so it must use neither library.
 */
@EnableConfigurationProperties(SkillsAiProperties.class)
public final class SkillAgentConfiguration {

    SkillAgentConfiguration() {}

    /** A new one for each injection, because each adapter goes on to tie its own tools to it. */
    @Bean
    @Scope("prototype")
    SkillAgent.Builder skillAgentBuilder(
            Registry registry,
            SkillsAiProperties properties,
            ObjectProvider<LoadedSkills> store,
            ObjectProvider<SkillShell> shell) {
        SkillAgent.Builder agent = SkillAgent.builder(registry)
                .placement(properties.placement())
                .slashCommands(properties.slashCommands())
                .carryOverBudget(properties.carryOverBudget())
                .memoryPerTenant(properties.memoryPerTenant())
                .toolCalls(properties.tools());
        store.ifAvailable(agent::loadedSkills);
        shell.ifAvailable(agent::shell);
        return agent;
    }
}
