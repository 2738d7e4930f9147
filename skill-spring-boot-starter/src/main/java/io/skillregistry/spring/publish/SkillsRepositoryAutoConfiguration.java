package io.skillregistry.spring.publish;

import io.skillregistry.publish.RepositoryStore;
import io.skillregistry.publish.SkillGate;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.RegistryBuilderCustomizer;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Locations;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Makes the {@link SkillRepository} bean and adds its sources to the registry, when {@code skills.repository.type} is
 * {@code file} or {@code jdbc}. A {@link RepositoryStore} bean takes the place of the folder or the database.
 */
@AutoConfiguration(before = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@Conditional(SkillsRepositoryAutoConfiguration.HasAType.class)
@EnableConfigurationProperties({SkillsProperties.class, SkillsRepositoryProperties.class, SkillsUploadProperties.class})
public final class SkillsRepositoryAutoConfiguration {

    private static final String REGISTRY_BEAN = "skillRegistry";

    /** The repository before a registry serves it. The registry needs its sources, and its users need the registry. */
    record Unserved(SkillRepository repository) {}

    SkillsRepositoryAutoConfiguration() {}

    @Bean
    Unserved unservedSkillRepository(
            SkillsProperties skills,
            SkillsRepositoryProperties properties,
            SkillsUploadProperties limits,
            ObjectProvider<RepositoryStore> stores,
            ConfigurableListableBeanFactory beans,
            ApplicationEventPublisher events) {
        SkillRepository.Builder builder = SkillRepository.builder()
                .review(properties.isReview())
                .separateReleaser(properties.isSeparateReleaser())
                .overrideDeployed(properties.isOverrideDeployed())
                .pollInterval(properties.getPollInterval())
                .gateTimeout(properties.getGateTimeout())
                .tenantQuota(properties.getTenantQuota().toBytes())
                .uploadLimits(
                        limits.getSize().toBytes(), limits.getUnpackedSize().toBytes(), limits.getFiles());
        RepositoryStore store = stores.getIfAvailable();
        if (store != null) {
            builder.store(store);
        } else if (properties.getType() == SkillsRepositoryProperties.Type.FILE) {
            builder.directory(Locations.of(skills.getProjectDir(), skills.getUserHome())
                    .resolve("skills.repository.directory", properties.getDirectory()));
        } else {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.repository.type",
                    "jdbc",
                    "It needs a DataSource. Add spring-boot-starter-jdbc and a driver, and set spring.datasource.url.");
        }
        // Each gate is looked up when it is asked, so that it may itself depend on the registry or the repository.
        for (String name : beans.getBeanNamesForType(SkillGate.class)) {
            builder.addGate(
                    (upload, folder) -> beans.getBean(name, SkillGate.class).check(upload, folder));
        }
        SkillRepository repository = builder.build();
        repository.addListener(
                (version, remote) -> events.publishEvent(new SkillVersionEvent(repository, version, remote)));
        return new Unserved(repository);
    }

    @Bean
    RegistryBuilderCustomizer releasedSkills(Unserved unserved) {
        return builder -> builder.addSource(unserved.repository().source())
                .addSource(unserved.repository().tenantSource());
    }

    /** Has the registry built first, so that a bean can publish while it starts. */
    @Bean
    SkillRepository skillRepository(Unserved unserved, ConfigurableListableBeanFactory beans) {
        if (beans.containsBean(REGISTRY_BEAN) && !beans.isCurrentlyInCreation(REGISTRY_BEAN)) {
            beans.getBean(REGISTRY_BEAN);
        }
        return unserved.repository();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        SkillVersionsEndpoint skillVersionsEndpoint(SkillRepository repository) {
            return new SkillVersionsEndpoint(repository);
        }
    }

    /** Binds the type rather than compare text, so that a misspelt one fails start-up with the valid choices. */
    static final class HasAType implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                            .bind("skills.repository.type", SkillsRepositoryProperties.Type.class)
                            .orElse(SkillsRepositoryProperties.Type.NONE)
                    != SkillsRepositoryProperties.Type.NONE;
        }
    }
}
