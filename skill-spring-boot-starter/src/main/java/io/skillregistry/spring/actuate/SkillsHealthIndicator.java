package io.skillregistry.spring.actuate;

import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import java.time.Duration;
import java.time.Instant;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Reports counts, and how the background work is doing. It is never {@code DOWN}, because a registry with a bad skill or
 * a lost store still serves and a restart could not help. While a store, a root or other background work fails, it is
 * {@code DEGRADED}, which Boot's overall status passes over unless the application ranks it.
 */
final class SkillsHealthIndicator implements HealthIndicator {

    private final Registry registry;

    SkillsHealthIndicator(Registry registry) {
        this.registry = registry;
    }

    @Override
    public Health health() {
        RegistryStatus status = registry.status();
        Health.Builder health =
                Health.up().withDetails(Descriptions.summary(registry)).withDetail("store", status.store());
        Instant now = Instant.now();
        health.withDetail(
                "secondsSinceGoodScan",
                Duration.between(status.lastGoodScan(), now).toSeconds());
        health.withDetail(
                "secondsSinceGoodPoll",
                Duration.between(status.lastGoodPoll(), now).toSeconds());
        status.storeFailure().ifPresent(why -> health.withDetail("storeFailure", why));
        if (!status.failures().isEmpty()) {
            health.status("DEGRADED").withDetail("failures", status.failures());
        }
        return health.build();
    }
}
