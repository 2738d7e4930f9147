package io.skillregistry.spring.publish;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.publish.RepositoryStore;
import io.skillregistry.publish.SkillGate;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillRepositoryBuilder;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.RegistryBuilderCustomizer;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.HeldEvents;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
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

    /**
     * Breaks a cycle of beans. The registry is built from the repository's sources, but nobody can publish until the
     * registry exists. So the registry depends on this holder, and the {@link SkillRepository} bean on the registry.
     */
    record RepositoryHolder(SkillRepository repository) {}

    SkillsRepositoryAutoConfiguration() {}

    @Bean
    RepositoryHolder skillRepositoryHolder(
            SkillsProperties skills,
            SkillsRepositoryProperties properties,
            SkillsUploadProperties limits,
            ObjectProvider<RepositoryStore> stores,
            ConfigurableListableBeanFactory beans,
            HeldEvents events) {
        SkillRepositoryBuilder builder = SkillRepository.builder()
                .review(properties.review())
                .separateReleaser(properties.separateReleaser())
                .requireEvaluation(properties.requireEvaluation())
                .overrideDeployed(properties.overrideDeployed())
                .pollInterval(properties.pollInterval())
                .gateTimeout(properties.gateTimeout())
                .tenantQuota(properties.tenantQuota().toBytes())
                .uploadLimits(limits.size().toBytes(), limits.unpackedSize().toBytes(), limits.files());
        Optional.ofNullable(properties.zipCharset()).ifPresent(builder::zipCharset);
        RepositoryStore store = stores.getIfAvailable();
        if (store != null) {
            builder.store(store);
        } else if (properties.type() == SkillsRepositoryProperties.Type.FILE) {
            builder.directory(skills.locations().resolve("skills.repository.directory", properties.directory()));
        } else {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.repository.type",
                    "jdbc",
                    "It needs a DataSource. Add spring-boot-starter-jdbc and a driver, and set spring.datasource.url.");
        }
        // Each gate is looked up when it is asked, so that it may itself depend on the registry or the repository.
        IntStream.range(0, beans.getBeanNamesForType(SkillGate.class).length)
                .forEach(place -> builder.addGate((upload, folder) -> beans.getBeanProvider(SkillGate.class)
                        .orderedStream()
                        .toList()
                        .get(place)
                        .check(upload, folder)));
        SkillRepository repository = builder.build();
        repository.addListener(new SkillRepository.Listener() {
            @Override
            public void onStep(SkillVersion version, boolean remote) {
                events.offer(new SkillVersionEvent(repository, version, remote));
            }

            @Override
            public void onRewound(Problem problem) {
                events.offer(new RepositoryRewoundEvent(repository, problem));
            }
        });
        return new RepositoryHolder(repository);
    }

    @Bean
    RegistryBuilderCustomizer releasedSkills(RepositoryHolder holder) {
        return builder -> builder.addSource(holder.repository().source())
                .addSource(holder.repository().tenantSource());
    }

    /** Has the registry built first, so that a bean can publish while it starts. */
    @Bean
    SkillRepository skillRepository(RepositoryHolder holder, ConfigurableListableBeanFactory beans) {
        if (beans.containsBean(REGISTRY_BEAN) && !beans.isCurrentlyInCreation(REGISTRY_BEAN)) {
            beans.getBean(REGISTRY_BEAN);
        }
        return holder.repository();
    }

    @Bean
    VersionOperations skillVersionOperations(
            SkillRepository repository,
            ObjectProvider<Registry> registry,
            ObjectProvider<SkillShell> shell,
            ObjectProvider<VersionOperations.Extension> extensions) {
        return new VersionOperations(repository, registry, shell, extensions);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnAvailableEndpoint
        SkillVersionsEndpoint skillVersionsEndpoint(VersionOperations operations) {
            return new SkillVersionsEndpoint(operations);
        }
    }

    /** Binds the type rather than compare text, so that a misspelt one fails start-up with the valid choices. */
    static final class HasAType implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            var none = SkillsRepositoryProperties.Type.NONE;
            Binder binder = Binder.get(context.getEnvironment());
            return binder.bind("skills.repository.type", none.getDeclaringClass())
                            .orElse(none)
                    != none;
        }
    }
}
