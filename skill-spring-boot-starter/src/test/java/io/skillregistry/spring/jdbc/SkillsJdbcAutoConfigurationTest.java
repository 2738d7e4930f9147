package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.spring.SkillsAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class SkillsJdbcAutoConfigurationTest {

    @TempDir
    Path folder;

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsJdbcAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        DataSourceInitializationAutoConfiguration.class))
                .withPropertyValues(
                        "skills.store.type=jdbc",
                        "skills.roots.bundled=",
                        "skills.project-dir=" + folder.resolve("project"),
                        "skills.user-home=" + folder.resolve("home"),
                        "spring.datasource.hikari.maximum-pool-size=2");
    }

    private ApplicationContextRunner on(String url) {
        return runner().withPropertyValues("spring.datasource.url=" + url);
    }

    private Path projectFile() {
        return folder.resolve("project/.san/skills.json");
    }

    private Registry onFiles() {
        return Cluster.registry(StateStore.files(folder.resolve("home/.san/skills.json"), projectFile()), "ann")
                .build();
    }

    @Test
    void anEmbeddedDatabaseNeedsOnlyTheTypeEvenWhenBeansAreLazy() {
        runner().withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> {
                    assertThat(context.getBean(Registry.class).status().store())
                            .isEqualTo("the H2 database under the registry id \"default\"");
                    assertThat(context.getBean(LoadedSkills.class)).isInstanceOf(JdbcLoadedSkills.class);
                    assertThat(context.getBean(StateStore.class).pollInterval()).contains(Duration.ofSeconds(1));
                    assertThat(folder).isEmptyDirectory();
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"skills.store.type=memory", "skills.enabled=false"})
    void isOffUnlessAskedFor(String property) {
        runner().withPropertyValues(property)
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Database.class));
    }

    @Test
    void withoutSpringJdbcTheFailureSaysWhatToAdd() {
        runner().withClassLoader(new FilteredClassLoader("org.springframework.jdbc"))
                .withBean(DataSource.class, DriverManagerDataSource::new)
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("Add spring-boot-starter-jdbc"));
    }

    @Test
    void theApplicationsOwnStoreWins() {
        runner().withBean(StateStore.class, StateStore::inMemory)
                .run(context -> assertThat(
                                context.getBean(Registry.class).status().store())
                        .isEqualTo("memory"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "registry-id=",
                "poll-interval=0",
                "timeout=-1s",
                "log-size=0",
                "conversations.retention=0",
                "conversations.max-entries=0"
            })
    void aValueOutOfRangeNamesItsProperty(String setting) {
        runner().withPropertyValues("skills.store.jdbc." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll(
                                "skills.store.jdbc." + setting.substring(0, setting.indexOf('=')), "It must be"));
    }

    @Test
    void aReplicaDoesNotStartWithoutItsDatabase() {
        Faulty source = new Faulty(new DriverManagerDataSource(Server.H2.newDatabase()));
        source.down = true;
        runner().withBean(DataSource.class, () -> source)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("Cannot use the database"));
    }

    @ParameterizedTest
    @EnumSource(Server.class)
    void aMissingTableNamesTheScriptThatMendsIt(Server server) {
        String script = "classpath:io/skillregistry/spring/jdbc/schema-"
                + switch (server) {
                    case H2 -> "h2.sql";
                    case POSTGRESQL -> "postgresql.sql";
                    case MARIADB -> "mysql.sql";
                };
        ApplicationContextRunner runner = on(server.newDatabase())
                .withPropertyValues(
                        "skills.store.jdbc.initialize-schema=" + (server == Server.H2 ? "never" : "embedded"));

        runner.run(context -> assertThat(context).getFailure().hasMessageContaining(script));
        for (int twice = 0; twice < 2; twice++) {
            runner.withPropertyValues("spring.sql.init.mode=always", "spring.sql.init.schema-locations=" + script)
                    .run(context -> assertThat(context).hasSingleBean(Registry.class));
        }
    }

    @ParameterizedTest
    @EnumSource(Server.class)
    void replicasThatStartTogetherMakeTheTablesAndImportTheFilesOnce(Server server) throws Exception {
        try (Cluster cluster = new Cluster(server.newDatabase());
                Registry files = onFiles()) {
            files.setState("pdf", DISABLE, PROJECT);
            files.setState("git", ACTIVE, USER);
            files.setState("git", DISABLE, tenant("Acme 😀"));
            ApplicationContextRunner runner =
                    on(cluster.url).withPropertyValues("skills.store.jdbc.initialize-schema=always");

            Cluster.together(
                    4,
                    i -> runner.run(context -> {
                        for (StateScope scope : List.of(PROJECT, USER, tenant("Acme 😀"))) {
                            assertThat(context.getBean(Registry.class).statesAt(scope))
                                    .isEqualTo(files.statesAt(scope));
                        }
                    }));
            assertThat(cluster.jdbc.queryForObject("SELECT revision FROM skill_registry", Long.class))
                    .isOne();

            Registry replica = cluster.replica("bob");
            replica.clearState("pdf", PROJECT);
            replica.clearState("git", USER);
            replica.clearState("git", tenant("Acme 😀"));
            runner.run(context -> assertThat(context.getBean(Registry.class).statesAt(PROJECT))
                    .isEmpty());
        }
    }

    @Test
    void aReplicaWithoutTheFilesTakesUpALaterImport() throws Exception {
        try (Cluster cluster = new Cluster(Server.H2.newDatabase());
                Registry files = onFiles()) {
            files.setState("pdf", DISABLE, PROJECT);
            Registry early = cluster.replica("bob");
            on(cluster.url).run(context -> assertThat(context).hasNotFailed());
            early.reload();

            assertThat(early.isEnabled("pdf")).isFalse();
        }
    }

    @Test
    void aDamagedFileFailsTheImportUnlessThatIsOff() throws IOException {
        Files.createDirectories(projectFile().getParent());
        Files.writeString(projectFile(), "{\"skills\": {\"pdf\": ");

        runner().run(context ->
                assertThat(context).getFailure().hasMessageContainingAll("skills.json", "import-files=false"));
        runner().withPropertyValues("skills.store.jdbc.import-files=false")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aNativeImageKeepsTheScripts() {
        RuntimeHints hints = new RuntimeHints();
        new SkillsJdbcAutoConfiguration.Scripts().registerHints(hints, null);

        assertThat(RuntimeHintsPredicates.resource().forResource("io/skillregistry/spring/jdbc/schema-mysql.sql"))
                .accepts(hints);
    }
}
