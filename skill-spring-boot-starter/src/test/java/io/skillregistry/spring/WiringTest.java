package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.publish.SkillGate;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.spring.jdbc.SkillsJdbcAutoConfiguration;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import io.skillregistry.spring.shell.SkillsShellAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Settings that must mean the same for every feature. */
class WiringTest {

    @TempDir
    Path dir;

    private ApplicationContextRunner runner(Class<?> feature, String... properties) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class, feature))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir.resolve("home"))
                .withPropertyValues(properties);
    }

    static class Gates {
        final List<String> asked = new CopyOnWriteArrayList<>();

        @Bean
        @Order(2)
        SkillGate second() {
            return (upload, folder) -> ask("second");
        }

        @Bean
        @Order(1)
        SkillGate first() {
            return (upload, folder) -> ask("first");
        }

        private List<Problem> ask(String gate) {
            asked.add(gate);
            return List.of();
        }
    }

    @Test
    void gatesAreAskedInTheirOrder() throws IOException {
        Path skill = Files.createDirectories(dir.resolve("pdf"));
        Files.writeString(skill.resolve("SKILL.md"), "---\ndescription: D.\n---\n");
        runner(SkillsRepositoryAutoConfiguration.class, "skills.repository.type=file")
                .withUserConfiguration(Gates.class)
                .run(context -> {
                    context.getBean(SkillRepository.class).publish(skill);
                    assertThat(context.getBean(Gates.class).asked).containsExactly("first", "second");
                });
    }

    @Test
    void theShellsPathsStartAtTheHomeAndTheProject() throws IOException {
        Path home = Files.createDirectories(dir.resolve("home/venv"));
        Path project = Files.createDirectories(dir.resolve("tools"));
        List<Sandbox.Job> jobs = new CopyOnWriteArrayList<>();
        Sandbox sandbox = job -> {
            jobs.add(job);
            job.output().write(Files.readAllBytes(Files.writeString(job.work().resolve("ready"), "ready")));
            return new Sandbox.Exit(0, null);
        };
        runner(
                        SkillsShellAutoConfiguration.class,
                        "skills.shell.enabled=true",
                        "skills.shell.directory=~/work",
                        "skills.shell.mounts=~/venv,tools")
                .withBean(Sandbox.class, () -> sandbox)
                .run(context -> {
                    assertThat(jobs).singleElement().returns(List.of(home, project), Sandbox.Job::mounts);
                    assertThat(jobs.get(0).work())
                            .startsWithRaw(dir.resolve("home/work").toRealPath());
                });
    }

    @Test
    void everyNameThatLoadsCanBeSwitchedOffInADatabase() {
        Map<String, String> files = Map.of(
                "a/SKILL.md",
                "---\nname: " + "a".repeat(255) + "\n---\nText.",
                "b/SKILL.md",
                "---\nname: " + "b".repeat(256) + "\n---\nText.");
        ApplicationContextRunner runner = runner(
                        SkillsJdbcAutoConfiguration.class,
                        "skills.store.type=jdbc",
                        "skills.store.jdbc.initialize-schema=always")
                .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:" + dir.resolve("db")))
                .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, files));
        runner.run(context -> {
            Registry registry = context.getBean(Registry.class);
            assertThat(registry.list())
                    .singleElement()
                    .satisfies(skill -> assertThat(registry.setEnabled(skill.name(), false, StateScope.PROJECT)
                                    .state())
                            .isEqualTo(SkillState.DISABLE));
        });
        runner.withPropertyValues("skills.limits.name-length=256")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("skills.limits.name-length"));
    }
}
