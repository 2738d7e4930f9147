package io.skillregistry.spring.actuate;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.skillregistry.Registry;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.mcp.McpSkillProblems;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the endpoint, the health indicator and the metrics, each where its library is present. */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@ConditionalOnSingleCandidate(Registry.class)
public final class SkillsActuatorAutoConfiguration {

    SkillsActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        SkillsEndpoint skillsEndpoint(Registry registry, ObjectProvider<McpSkillProblems> mcp) {
            return new SkillsEndpoint(registry, mcp.getIfAvailable(() -> view -> List.of()));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthConfiguration {

        @Bean
        @ConditionalOnMissingBean(name = "skillsHealthIndicator")
        @ConditionalOnEnabledHealthIndicator("skills")
        SkillsHealthIndicator skillsHealthIndicator(Registry registry) {
            return new SkillsHealthIndicator(registry);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class MetricsConfiguration {

        @Bean
        SkillsMetrics skillsMetrics(ObjectProvider<Registry> registry) {
            return new SkillsMetrics(registry);
        }
    }
}
