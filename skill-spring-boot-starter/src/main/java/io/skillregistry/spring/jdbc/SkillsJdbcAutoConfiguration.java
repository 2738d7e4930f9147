package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStore;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import java.time.InstantSource;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Keeps states and conversations' loaded skills in the application's {@link DataSource}, when {@code
 * skills.store.type} is {@code jdbc}. Its beans are safe for any number of threads. Start-up fails if the database or
 * a table is missing.
 */
@AutoConfiguration(
        before = SkillsAutoConfiguration.class,
        afterName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
@ConditionalOnSkills
@ConditionalOnClass({JdbcTemplate.class, EmbeddedDatabaseConnection.class})
@ConditionalOnProperty(name = "skills.store.type", havingValue = "jdbc")
@ConditionalOnBean(DataSource.class)
@EnableConfigurationProperties({SkillsProperties.class, SkillsJdbcProperties.class})
@Import(DatabaseInitializationDependencyConfigurer.class)
@ImportRuntimeHints(SkillsJdbcAutoConfiguration.Scripts.class)
public final class SkillsJdbcAutoConfiguration {

    SkillsJdbcAutoConfiguration() {}

    /** Comes after Flyway, which refuses a schema that has tables before its first run. */
    @Bean
    @DependsOnDatabaseInitialization
    Database skillDatabase(DataSource dataSource, SkillsJdbcProperties properties, Environment environment) {
        return Schema.STATES.open(dataSource, properties, environment);
    }

    @Bean
    @ConditionalOnMissingBean
    StateStore skillStateStore(Database database, SkillsJdbcProperties properties, SkillsProperties skills) {
        if (skills.limits().nameLength() > Columns.SKILL_NAME) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.limits.name-length",
                    skills.limits().nameLength(),
                    "The database keeps names of up to " + Columns.SKILL_NAME
                            + " characters, so a skill with a longer one could not be switched off. Lower it.");
        }
        return new JdbcStateStore(
                database, properties, () -> properties.importFiles() ? FileImport.read(skills) : Map.of());
    }

    @Bean
    @ConditionalOnMissingBean
    LoadedSkills jdbcLoadedSkills(Database database, SkillsJdbcProperties properties) {
        return new JdbcLoadedSkills(database, properties, InstantSource.system());
    }

    static final class Scripts implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            for (Dialect dialect : Dialect.values()) {
                for (Schema schema : Schema.values()) {
                    hints.resources().registerPattern(schema.script(dialect));
                }
            }
        }
    }
}
