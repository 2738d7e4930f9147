package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.actuate.SkillsActuatorAutoConfiguration;
import io.skillregistry.spring.internal.TurnEvents;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class StagedReplicasTest extends OnEachDatabase {

    @TempDir
    Path dir;

    private static List<String> use(ApplicationContext replica, MeterRegistry meters) {
        SkillAgent agent = SkillAgent.builder(replica.getBean(Registry.class)).build();
        meters.clear();
        return IntStream.range(0, 40)
                .mapToObj(i -> {
                    try (Turn turn = agent.turn()
                            .conversation("c" + i)
                            .listener(new TurnEvents(agent, replica, ObservationRegistry.NOOP, null, null))) {
                        return turn.invoke("pdf", "").contains("Staged") ? "2" : "1";
                    }
                })
                .toList();
    }

    @Test
    void twoReplicasGiveEachConversationTheSameVersionAndCountThemApart() {
        ApplicationContextRunner replica = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        SkillsAutoConfiguration.class,
                        SkillsJdbcRepositoryAutoConfiguration.class,
                        SkillsRepositoryAutoConfiguration.class,
                        SkillsActuatorAutoConfiguration.class))
                .withPropertyValues(
                        "spring.datasource.url=" + cluster.url,
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.store.jdbc.initialize-schema=always",
                        "skills.repository.type=jdbc",
                        "skills.repository.poll-interval=50ms");
        replica.run(first -> replica.run(second -> {
            MeterRegistry meters = new SimpleMeterRegistry();
            second.getBean(MeterBinder.class).bindTo(meters);
            SkillRepository repository = first.getBean(SkillRepository.class);
            Path folder = Files.createDirectories(dir.resolve("pdf"));
            for (String body : List.of("Released", "Staged")) {
                Files.writeString(folder.resolve("SKILL.md"), "---\ndescription: Reads.\n---\n" + body);
                repository.publish(folder);
            }
            repository.release("pdf", 1);
            repository.stage("pdf", 2, Stage.percent(30));

            List<String> versions = use(first, meters);
            await().ignoreException(SkillNotFoundException.class)
                    .until(() -> use(second, meters).equals(versions));
            for (String version : List.of("1", "2")) {
                assertThat(meters.get("skills.invocations")
                                .tags("skill", "pdf", "version", version)
                                .counter()
                                .count())
                        .isPositive()
                        .isEqualTo(Collections.frequency(versions, version));
            }

            repository.unstage("pdf");
            assertThat(use(first, meters)).containsOnly("1");
            await().until(() -> !use(second, meters).contains("2"));
        }));
    }
}
