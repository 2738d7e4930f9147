package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.server.McpAsyncServer;
import io.modelcontextprotocol.server.McpStatelessAsyncServer;
import io.modelcontextprotocol.server.McpStatelessSyncServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import io.modelcontextprotocol.spec.McpServerTransportProviderBase;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import io.modelcontextprotocol.spec.McpStreamableServerTransportProvider;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerStatelessAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.properties.McpServerProperties;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Primary;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ClassUtils;

/**
 * Publishes the registry on Spring AI's MCP server. The server takes its transport by interface, and so gets the primary
 * bean made here; routes take it by class, and get the real one.
 */
@AutoConfiguration(
        after = {
            SkillsAutoConfiguration.class,
            McpServerAutoConfiguration.class,
            McpServerStatelessAutoConfiguration.class
        })
@ConditionalOnSkills
@ConditionalOnClass({McpServerAutoConfiguration.class, McpAsyncServer.class})
@ConditionalOnFlag(name = "skills.mcp.enabled")
@EnableConfigurationProperties(SkillsMcpProperties.class)
@Import({
    Callers.class,
    Manifests.class,
    ListChanges.class,
    HttpSetup.Mvc.class,
    HttpSetup.Modern.class,
    HttpSetup.Flux.class
})
@ImportRuntimeHints(NativeHints.class)
public final class SkillsMcpAutoConfiguration {

    /** An older SDK would fail later, with only the name of a missing class or method. */
    SkillsMcpAutoConfiguration(ResourceLoader resources) {
        if (!ClassUtils.isPresent("io.modelcontextprotocol.server.McpAsyncListFilter", resources.getClassLoader())) {
            throw new IllegalStateException("Skills need version 2.1 or 2.2 of the MCP Java SDK, and this one is older."
                    + " Upgrade Spring AI, or set skills.mcp.enabled=false.");
        }
    }

    @Bean
    @ConditionalOnBean(ServerCapabilities.Builder.class)
    ServerHooks skillsMcpHooks(
            Callers callers,
            Manifests manifests,
            ListChanges changes,
            ServerCapabilities.Builder capabilities,
            ObjectProvider<McpServerProperties> server) {
        ServerHooks hooks = new ServerHooks(callers, manifests, changes, capabilities);
        if (server.getIfAvailable(McpServerProperties::new).getCapabilities().isResource()) {
            hooks.declareExtension();
        }
        return hooks;
    }

    /** Spring AI picks the kind of server by the transport's interface. */
    @Bean(destroyMethod = "")
    @Primary
    @ConditionalOnBean(McpServerAutoConfiguration.class)
    McpServerTransportProviderBase skillsMcpTransport(McpServerTransportProviderBase transport, ServerHooks hooks) {
        return transport instanceof McpStreamableServerTransportProvider
                ? hooks.around(transport, McpStreamableServerTransportProvider.class)
                : hooks.around(transport, McpServerTransportProvider.class);
    }

    @Bean(destroyMethod = "")
    @Primary
    @ConditionalOnBean(McpServerStatelessAutoConfiguration.class)
    McpStatelessServerTransport skillsMcpStatelessTransport(McpStatelessServerTransport transport, ServerHooks hooks) {
        return hooks.around(transport, McpStatelessServerTransport.class);
    }

    /** This also makes the server, which lazy initialization never would, as nothing depends on it. */
    @Bean
    @ConditionalOnBean(ServerHooks.class)
    SmartInitializingSingleton skillsMcpServer(BeanFactory beans, ServerHooks hooks) {
        return () -> List.of(
                        McpSyncServer.class,
                        McpAsyncServer.class,
                        McpStatelessSyncServer.class,
                        McpStatelessAsyncServer.class)
                .forEach(type -> beans.getBeanProvider(type).ifAvailable(hooks::afterBuilding));
    }

    @Bean
    @ConditionalOnMissingBean({McpServerAutoConfiguration.class, McpServerStatelessAutoConfiguration.class})
    SmartInitializingSingleton skillsMcpWarning() {
        return () -> LogFactory.getLog(SkillsMcpAutoConfiguration.class)
                .warn("skills.mcp.enabled is true, but Spring AI's MCP server is off, so no skill is served."
                        + " Check spring.ai.mcp.server.enabled and spring.ai.mcp.server.protocol.");
    }
}
