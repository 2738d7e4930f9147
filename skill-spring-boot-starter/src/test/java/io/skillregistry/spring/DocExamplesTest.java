package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The examples of docs/api.md, as they stand there. */
class DocExamplesTest {

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class));

    record DatabaseSkills(JdbcClient jdbc) implements SkillSource {

        @Override
        public Map<String, String> list() {
            Map<String, String> versions = new HashMap<>();
            jdbc.sql("select path, version from skill_file").query(row -> {
                versions.put(row.getString("path"), row.getString("version"));
            });
            return versions;
        }

        @Override
        public InputStream open(String path) {
            String sql = "select content from skill_file where path = ?";
            return new ByteArrayInputStream(
                    jdbc.sql(sql).param(path).query(byte[].class).single());
        }
    }

    @Test
    void aSourceBeanSuppliesSkillsFromADatabase(@TempDir Path dir) {
        JdbcClient jdbc = JdbcClient.create(new DriverManagerDataSource("jdbc:h2:" + dir.resolve("db")));
        jdbc.sql("create table skill_file (path varchar, version int, content varbinary)")
                .update();
        jdbc.sql("insert into skill_file values ('a/SKILL.md', 1, ?)")
                .param("One.".getBytes(UTF_8))
                .update();
        runner.withPropertyValues("skills.store.type=memory")
                .withBean(SkillSource.class, () -> new DatabaseSkills(jdbc))
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    assertThat(registry.require("a").instructions()).isEqualTo("One.");
                    jdbc.sql("update skill_file set version = 2, content = ?")
                            .param("Two.".getBytes(UTF_8))
                            .update();
                    registry.reload();
                    assertThat(registry.require("a").description()).isEqualTo("Two.");
                });
    }

    static class Auditor {
        final List<String> audit = new ArrayList<>();

        @EventListener
        void changed(SkillStateChangedEvent event) {
            StateChange change = event.getChange();
            audit.add(change.name() + " is now " + change.current());
        }
    }

    @Test
    void aRegistryInMemoryReplacesTheStartersAndIsHeard() {
        Registry registry = Registry.builder()
                .inMemory()
                .addSource(SkillSource.of(
                        SkillScope.PROJECT,
                        Map.of("greet/SKILL.md", "---\ndescription: Greets.\n---\nGreet $ARGUMENTS.")))
                .defaultState(SkillState.ACTIVE)
                .build();
        runner.withBean(Registry.class, () -> registry).withBean(Auditor.class).run(context -> {
            assertThat(context.getBean(Registry.class).skillInvocationPrompt("greet", "Ada"))
                    .contains("Greet Ada.");
            registry.setEnabled("greet", false, StateScope.PROJECT);
            assertThat(context.getBean(Auditor.class).audit).containsExactly("greet is now DISABLE");
        });
    }

    @Test
    void aRecorderIsTestedWithNoRegistry() {
        Auditor auditor = new Auditor();
        auditor.changed(new SkillStateChangedEvent(
                this,
                new StateChange(
                        "pdf",
                        SkillState.ENABLE,
                        SkillState.DISABLE,
                        StateScope.PROJECT,
                        "ada",
                        Instant.EPOCH,
                        false)));
        assertThat(auditor.audit).containsExactly("pdf is now DISABLE");
    }
}
