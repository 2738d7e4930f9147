package io.skillregistry.spring.mcp;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.ObservationRegistry;
import io.modelcontextprotocol.server.McpAsyncServer;
import io.modelcontextprotocol.server.McpStatelessAsyncServer;
import io.modelcontextprotocol.server.McpStatelessSyncServer;
import io.modelcontextprotocol.spec.McpServerTransportProviderBase;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import io.skillregistry.Registry;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import org.apache.commons.logging.LogFactory;
import org.springframework.ai.mcp.customizer.McpAsyncServerCustomizer;
import org.springframework.ai.mcp.customizer.McpSyncServerCustomizer;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerStatelessAutoConfiguration;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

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
@ConditionalOnClass({McpServerAutoConfiguration.class, McpSyncServerCustomizer.class, McpAsyncServer.class})
@ConditionalOnBooleanProperty("skills.mcp.enabled")
@EnableConfigurationProperties(SkillsMcpProperties.class)
public final class SkillsMcpAutoConfiguration {

    SkillsMcpAutoConfiguration() {}

    @Bean
    McpSkills skillsMcpSkills(
            Registry registry,
            ObjectProvider<McpSkillView> view,
            ApplicationEventPublisher events,
            ObjectProvider<ObservationRegistry> observations,
            SkillsMcpProperties properties) {
        return new McpSkills(
                registry,
                requireNonNull(view.getIfAvailable(() -> all -> all).select(registry), "McpSkillView returned null"),
                events,
                observations.getIfAvailable(() -> ObservationRegistry.NOOP),
                Math.toIntExact(properties.getMaxResourceSize().toBytes()));
    }

    @Bean
    @ConditionalOnMissingBean({McpServerAutoConfiguration.class, McpServerStatelessAutoConfiguration.class})
    SmartInitializingSingleton skillsMcpWarning() {
        return () -> LogFactory.getLog(SkillsMcpAutoConfiguration.class)
                .warn("skills.mcp.enabled is true, but Spring AI's MCP server is off, so no skill is served."
                        + " Check spring.ai.mcp.server.enabled and spring.ai.mcp.server.protocol.");
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(McpServerAutoConfiguration.class)
    static class Stateful {

        @Bean(destroyMethod = "")
        @Primary
        CoalescingTransport skillsMcpTransport(McpServerTransportProviderBase transport) {
            return CoalescingTransport.around(transport);
        }

        @Bean
        StatefulServer skillsMcpServer(BeanFactory beans) {
            return new StatefulServer(beans);
        }

        @Bean
        static DeepTemplates skillsMcpTemplates(ObjectProvider<McpSkills> skills) {
            return new DeepTemplates(skills);
        }

        /** For {@link DeepTemplates} to join. */
        @Bean
        @ConditionalOnMissingBean
        McpSyncServerCustomizer skillsMcpSyncCustomizer() {
            return server -> {};
        }

        @Bean
        @ConditionalOnMissingBean
        McpAsyncServerCustomizer skillsMcpAsyncCustomizer() {
            return server -> {};
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(McpServerStatelessAutoConfiguration.class)
    static class Stateless {

        @Bean(destroyMethod = "")
        @Primary
        StatelessTransport skillsMcpStatelessTransport(McpStatelessServerTransport transport, McpSkills skills) {
            return new StatelessTransport(transport, skills);
        }

        /** Nothing depends on the server, so lazy initialization would never make it. */
        @Bean
        SmartInitializingSingleton skillsMcpStatelessServer(
                ObjectProvider<McpStatelessSyncServer> sync, ObjectProvider<McpStatelessAsyncServer> async) {
            return () -> {
                sync.ifAvailable(server -> {});
                async.ifAvailable(server -> {});
            };
        }
    }
}
