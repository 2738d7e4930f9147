package io.skillregistry.spring.actuate;

import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Reports counts and the last reload. It is never {@code DOWN}: a registry with a bad skill or a lost store still
 * serves, and restarting it could not help. A lost store is {@code DEGRADED}, which Boot's overall status passes over
 * unless the application ranks it.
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
        status.storeFailure().ifPresent(why -> health.status("DEGRADED").withDetail("storeFailure", why));
        return health.build();
    }
}
