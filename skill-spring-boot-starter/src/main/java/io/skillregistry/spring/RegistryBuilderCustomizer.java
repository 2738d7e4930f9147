package io.skillregistry.spring;

import io.skillregistry.RegistryBuilder;

/** Changes the builder of the starter's {@code Registry} bean, after the properties are applied. Beans of this type are picked up. */
@FunctionalInterface
public interface RegistryBuilderCustomizer {

    /** Called once, at start-up, which fails if it throws. */
    void customize(RegistryBuilder builder);
}
