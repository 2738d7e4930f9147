package io.skillregistry.spring.jdbc;

import io.skillregistry.publish.RepositoryStore;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Keeps published versions in the application's {@link DataSource}, when {@code skills.repository.type} is {@code jdbc}.
 * It takes the registry id, the timeout and whether to make tables from {@code skills.store.jdbc}, wherever states are
 * kept.
 */
@AutoConfiguration(afterName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
@ConditionalOnSkills
@ConditionalOnClass({JdbcTemplate.class, EmbeddedDatabaseConnection.class})
@ConditionalOnProperty(name = "skills.repository.type", havingValue = "jdbc")
@ConditionalOnBean(DataSource.class)
@EnableConfigurationProperties(SkillsJdbcProperties.class)
@Import(DatabaseInitializationDependencyConfigurer.class)
@ImportRuntimeHints(SkillsJdbcAutoConfiguration.Scripts.class)
public final class SkillsJdbcRepositoryAutoConfiguration {

    SkillsJdbcRepositoryAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    RepositoryStore skillRepositoryStore(
            DataSource dataSource, SkillsJdbcProperties properties, Environment environment) {
        return new JdbcRepositoryStore(
                Schema.REPOSITORY.open(dataSource, properties, environment), properties.registryId());
    }
}
