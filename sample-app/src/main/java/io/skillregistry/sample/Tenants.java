package io.skillregistry.sample;

import io.skillregistry.Explanation;
import io.skillregistry.Registry;
import io.skillregistry.SkillView;
import io.skillregistry.publish.SkillRepository;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Gives a request its tenant's skills, or the shared ones if it has no tenant. The sample believes the tenant that a
 * request names. A real service takes it from the signed-in user.
 */
@Component
class Tenants {

    private final Registry registry;
    private final SkillRepository repository;

    Tenants(Registry registry, SkillRepository repository) {
        this.registry = registry;
        this.repository = repository;
    }

    SkillView view(@Nullable String tenant) {
        return tenant == null ? registry : registry.forTenant(tenant);
    }

    SkillRepository repository(@Nullable String tenant) {
        return tenant == null ? repository : repository.forTenant(tenant);
    }

    Explanation explain(String name, @Nullable String tenant) {
        return tenant == null ? registry.explain(name) : registry.explain(name, tenant);
    }
}
