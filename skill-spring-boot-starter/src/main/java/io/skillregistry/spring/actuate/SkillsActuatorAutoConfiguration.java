package io.skillregistry.spring.actuate;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.mcp.McpSkillProblems;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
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

        /**
         * It is never {@code DOWN}, because a registry with a bad skill or a lost store still serves and a restart could not
         * help. Boot's overall status passes over {@code DEGRADED} unless the application ranks it.
         */
        @Bean
        @ConditionalOnMissingBean(name = "skillsHealthIndicator")
        @ConditionalOnEnabledHealthIndicator("skills")
        HealthIndicator skillsHealthIndicator(Registry registry) {
            return () -> {
                RegistryStatus status = registry.status();
                Map<String, Object> details = Descriptions.summary(registry);
                details.put("store", status.store());
                details.put("secondsSinceGoodScan", status.lastGoodScan().until(Instant.now(), ChronoUnit.SECONDS));
                details.put("secondsSinceGoodPoll", status.lastGoodPoll().until(Instant.now(), ChronoUnit.SECONDS));
                status.storeFailure().ifPresent(why -> details.put("storeFailure", why));
                Health.Builder health = Health.up().withDetails(details);
                return (status.failures().isEmpty()
                                ? health
                                : health.status("DEGRADED").withDetail("failures", status.failures()))
                        .build();
            };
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
