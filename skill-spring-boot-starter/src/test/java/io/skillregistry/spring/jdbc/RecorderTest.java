package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillStateChangedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsReloadedEvent;
import io.skillregistry.spring.actuate.SkillsActuatorAutoConfiguration;
import io.skillregistry.spring.internal.TurnEvents;
import io.skillregistry.spring.publish.SkillVersionEvent;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** A recorder that writes to the application's database has one row for each change that stands, with either annotation. */
class RecorderTest {

    @TempDir
    Path dir;

    static class Recorder {
        private final JdbcTemplate jdbc;

        Recorder(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("CREATE TABLE IF NOT EXISTS audit (listener VARCHAR(20), what VARCHAR(99))");
        }

        @Order(1)
        @EventListener({SkillStateChangedEvent.class, SkillVersionEvent.class, SkillInvokedEvent.class})
        public void broken() {
            throw new IllegalStateException("This listener is broken");
        }

        @EventListener
        public void plain(ApplicationEvent event) {
            add("plain", event);
        }

        @EventListener
        @Transactional
        public void joining(ApplicationEvent event) {
            add("joining", event);
        }

        @TransactionalEventListener
        public void afterCommit(ApplicationEvent event) {
            add("afterCommit", event);
        }

        @TransactionalEventListener
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void inItsOwn(ApplicationEvent event) {
            add("inItsOwn", event);
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        public void undone(ApplicationEvent event) {
            add("undone", event);
        }

        private void add(String listener, ApplicationEvent event) {
            String what = event instanceof SkillStateChangedEvent changed
                    ? changed.getChange().current() + (changed.getChange().remote() ? " remote" : "")
                    : event instanceof SkillVersionEvent step
                            ? step.getVersion().status().name()
                            : event instanceof SkillInvokedEvent
                                    ? "invoked"
                                    : event instanceof SkillsReloadedEvent ? "reloaded" : null;
            if (what != null) {
                jdbc.update("INSERT INTO audit VALUES (?, ?)", listener, what);
            }
        }
    }

    private ApplicationContextRunner application(Server server, String store) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        JdbcTemplateAutoConfiguration.class,
                        TransactionAutoConfiguration.class,
                        SkillsAutoConfiguration.class,
                        SkillsJdbcAutoConfiguration.class,
                        SkillsRepositoryAutoConfiguration.class,
                        SkillsActuatorAutoConfiguration.class))
                .withBean(
                        SkillSource.class,
                        () -> SkillSource.of(
                                SkillScope.PROJECT, Map.of("pdf/SKILL.md", "---\ndescription: Reads.\n---\nRead.")))
                .withPropertyValues(
                        "spring.datasource.url=" + server.newDatabase(),
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.store.type=" + store,
                        "skills.store.jdbc.initialize-schema=always",
                        "skills.repository.type=file",
                        "management.endpoints.web.exposure.include=skills",
                        "skills.repository.directory=" + dir.resolve("repository"));
    }

    private static void assertRecorded(ApplicationContext context, String... changes) {
        assertThat(context.getBean(JdbcTemplate.class)
                        .queryForList("SELECT CONCAT(listener, ' ', what) FROM audit", String.class))
                .containsExactlyInAnyOrderElementsOf(Stream.of("plain", "joining", "afterCommit", "inItsOwn")
                        .flatMap(listener -> Stream.of(changes).map(what -> listener + " " + what))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource(Server.class)
    void inATransactionThatCommitsInOneThatRollsBackInNoneFromTheActuatorAndFromAnotherReplica(Server server) {
        ApplicationContextRunner replica = application(server, "jdbc");
        replica.withBean(Recorder.class).run(context -> {
            Registry registry = context.getBean(Registry.class);
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
            jdbc.execute("CREATE TABLE orders (id INT)");

            transaction.executeWithoutResult(status -> {
                registry.setState("pdf", SkillState.ACTIVE, StateScope.PROJECT);
                jdbc.update("INSERT INTO orders VALUES (1)");
            });
            transaction.executeWithoutResult(status -> {
                jdbc.update("INSERT INTO orders VALUES (2)");
                registry.setState("pdf", SkillState.DISABLE, StateScope.PROJECT);
                jdbc.update("INSERT INTO orders VALUES (3)");
                status.setRollbackOnly();
            });
            registry.setState("pdf", SkillState.ENABLE, StateScope.PROJECT);
            ReflectionTestUtils.invokeMethod(
                    context.getBean("skillsEndpoint"),
                    "setState",
                    SecurityContext.NONE,
                    "pdf",
                    "active",
                    "project",
                    null,
                    null);
            replica.run(other -> other.getBean(Registry.class).setState("pdf", SkillState.DISABLE, StateScope.PROJECT));

            await().untilAsserted(
                            () -> assertRecorded(context, "ACTIVE", "DISABLE", "ENABLE", "ACTIVE", "DISABLE remote"));
            assertThat(jdbc.queryForList("SELECT id FROM orders", Integer.class))
                    .containsExactly(1);
        });
    }

    @Test
    void versionsReloadsAndInvocationsOutliveARollback() {
        application(Server.H2, "file").withBean(Recorder.class).run(context -> {
            Path folder = Files.createDirectories(dir.resolve("upload/csv"));
            Files.writeString(folder.resolve("SKILL.md"), "---\nname: csv\ndescription: Counts.\n---\nCount.");
            SkillRepository repository = context.getBean(SkillRepository.class);

            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                repository.publish(folder);
                repository.release("csv", 1);
                try (Turn turn = SkillAgent.builder(context.getBean(Registry.class))
                        .build()
                        .turn()) {
                    turn.listener(new TurnEvents(this, context, ObservationRegistry.NOOP, null, null))
                            .load("csv", "");
                }
                status.setRollbackOnly();
            });

            assertRecorded(context, "PENDING", "reloaded", "RELEASED", "invoked");
        });
    }
}
