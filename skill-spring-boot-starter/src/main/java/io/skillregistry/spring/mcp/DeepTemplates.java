package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.util.DefaultMcpUriTemplateManager;
import io.modelcontextprotocol.util.McpUriTemplateManager;
import java.util.List;
import org.springframework.ai.mcp.customizer.McpAsyncServerCustomizer;
import org.springframework.ai.mcp.customizer.McpSyncServerCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Makes the skills' template match a file at any depth, where the SDK's variables stop at a slash. Spring AI takes only
 * one customizer bean, so this joins whichever there is.
 */
final class DeepTemplates implements BeanPostProcessor {

    private final ObjectProvider<McpSkills> skills;

    DeepTemplates(ObjectProvider<McpSkills> skills) {
        this.skills = skills;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof McpSyncServerCustomizer theirs) {
            return (McpSyncServerCustomizer) server -> {
                server.uriTemplateManagerFactory(this::matcher);
                theirs.customize(server);
            };
        }
        if (bean instanceof McpAsyncServerCustomizer theirs) {
            return (McpAsyncServerCustomizer) server -> {
                server.uriTemplateManagerFactory(this::matcher);
                theirs.customize(server);
            };
        }
        return bean;
    }

    private McpUriTemplateManager matcher(String template) {
        if (!template.equals(SkillUri.TEMPLATE)) {
            return new DefaultMcpUriTemplateManager(template);
        }
        return new DefaultMcpUriTemplateManager(template) {
            @Override
            public boolean matches(String uri) {
                // A client that asks for completions gives the template itself.
                return uri.equals(template) || skills.getObject().serves(uri);
            }

            @Override
            public List<String> getVariableNames() {
                return List.of("skill", "path");
            }
        };
    }
}
