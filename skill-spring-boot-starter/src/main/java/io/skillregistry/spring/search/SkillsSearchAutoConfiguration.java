package io.skillregistry.spring.search;

import io.skillregistry.Registry;
import io.skillregistry.SkillRanker;
import io.skillregistry.spring.RegistryBuilderCustomizer;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Gives the registry the {@code skills.search} properties and the {@link SkillRanker} bean, if there is one. */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@EnableConfigurationProperties({SkillsProperties.class, SkillsSearchProperties.class})
public final class SkillsSearchAutoConfiguration {

    SkillsSearchAutoConfiguration() {}

    /** It runs before the application's own customizers, so that theirs have the last word. */
    @Bean
    @Order(0)
    RegistryBuilderCustomizer skillSearchCustomizer(SkillsSearchProperties search, ObjectProvider<SkillRanker> ranker) {
        return builder -> {
            builder.searchLanguages(search.languages().toArray(String[]::new))
                    .pinnedSkills(search.pinned().toArray(String[]::new))
                    .rankerTimeout(search.timeout());
            ranker.ifAvailable(builder::ranker);
        };
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnFlag(name = "skills.search.embeddings")
    SkillRanker skillRanker(SkillsProperties skills, SkillsSearchProperties search, ApplicationContext context) {
        return SkillRanker.embeddings(
                EmbeddingModels.find(context, context.getClassLoader()),
                skills.locations().resolve("skills.search.cache-dir", search.cacheDir()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnSingleCandidate(Registry.class)
        @ConditionalOnAvailableEndpoint
        SkillRankingEndpoint skillRankingEndpoint(Registry registry) {
            return new SkillRankingEndpoint(registry);
        }
    }
}
