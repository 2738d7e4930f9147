package io.skillregistry.spring;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillSource;
import io.skillregistry.StateStore;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Events;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** Makes the {@link Registry} bean, unless the application has its own, and publishes either's changes as events. */
@AutoConfiguration
@ConditionalOnSkills
@EnableConfigurationProperties(SkillsProperties.class)
public final class SkillsAutoConfiguration {

    SkillsAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Registry skillRegistry(
            SkillsProperties properties,
            ObjectProvider<SkillSource> sources,
            ObjectProvider<StateStore> store,
            ObjectProvider<RegistryBuilderCustomizer> customizers,
            ResourceLoader resources) {
        RegistryBuilder builder =
                new RegistrySetup(properties, resources.getClassLoader()).builder(store.getIfAvailable());
        sources.orderedStream().forEach(builder::addSource);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    static EventBridge skillEventBridge() {
        return new EventBridge();
    }

    @Bean
    static Events.SeparateListeners skillEventListenerFactory() {
        return new Events.SeparateListeners();
    }

    @Bean
    MissingLibraries skillMissingLibraries(Environment environment, ResourceLoader resources) {
        return new MissingLibraries(environment, resources.getClassLoader());
    }

    @Bean
    StartupReport skillStartupReport(ObjectProvider<Registry> registries, SkillsProperties properties) {
        return new StartupReport(registries, properties);
    }
}
