package io.skillregistry.spring.jdbc;

import static io.skillregistry.spring.jdbc.Place.skill;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.Registry;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.jdbc.Place.Service;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;

/** A replica of the last release beside this one. SKILLS_TEST_RELEASED_JARS holds the class path of its two jars. */
@Tag("process")
class ReleasedRepositoryTest {

    /** For each line that it reads, it says what a replica that kept running serves, and what a new one does. */
    static final class Released {
        public static void main(String[] arguments) {
            String address = arguments[1];
            ApplicationContextRunner runner = new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(
                            SkillsAutoConfiguration.class, SkillsRepositoryAutoConfiguration.class))
                    .withPropertyValues("skills.project-dir=" + arguments[0], "skills.user-home=" + arguments[0]);
            ApplicationContextRunner replica = address.startsWith("jdbc:")
                    ? runner.withConfiguration(AutoConfigurations.of(
                                    DataSourceAutoConfiguration.class, SkillsJdbcRepositoryAutoConfiguration.class))
                            .withPropertyValues("skills.repository.type=jdbc", "spring.datasource.url=" + address)
                    : runner.withPropertyValues(
                            "skills.repository.type=file", "skills.repository.directory=" + address);
            replica.run(running -> {
                running.getBean(SkillRepository.class).publish(skill("old", "Written by the release"));
                System.out.println("ready>");
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
                while (input.readLine() != null) {
                    running.getBean(Registry.class).reload();
                    System.out.println("running>" + served(running.getBean(Registry.class)));
                    replica.run(started -> System.out.println("started>"
                            + (started.getStartupFailure() == null
                                    ? served(started.getBean(Registry.class))
                                    : NestedExceptionUtils.getMostSpecificCause(started.getStartupFailure())
                                            .getMessage())));
                }
            });
        }

        private static String served(Registry registry) {
            return registry.list().stream()
                            .map(skill -> skill.name() + " " + skill.version())
                            .toList() + " " + registry.problems();
        }

        private Released() {}
    }

    @ParameterizedTest
    @EnumSource(names = {"FOLDER", "POSTGRESQL"})
    void itFollowsUntilANewStepIsTakenAndThenRefuses(Place.Kind kind, @TempDir Path dir) throws Exception {
        String jars = System.getenv("SKILLS_TEST_RELEASED_JARS");
        assumeTrue(jars != null, "SKILLS_TEST_RELEASED_JARS is not set");
        String classpath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("skill-core")
                        && !Files.exists(Path.of(entry, "io/skillregistry/spring/SkillsAutoConfiguration.class")))
                .collect(Collectors.joining(File.pathSeparator, jars + File.pathSeparator, ""));
        try (Place place = new Place(kind.newAddress(dir))) {
            Service current = place.start("ada");
            SkillRepository repository = current.repository();
            repository.release(
                    "pdf", repository.publish(skill("pdf", "One")).get(0).number());
            Jvm old = new Jvm(classpath, 128, Released.class, dir.toString(), place.address);
            try {
                old.says("ready", 1);
                repository.release("old", 1);
                old.input.println();
                old.says("started", 1);
                repository.publish(skill("pdf", "Two"));
                repository.stage("pdf", 2, Stage.percent(10));
                old.input.println();
                old.says("started", 2);
                repository.withdraw("old");
                repository.purge("old", 1);
                old.input.println();
                old.says("started", 3);
            } finally {
                old.kill();
            }
            String both = "[old 1, pdf 1]";
            assertThat(old.said("started").get(0))
                    .isEqualTo(old.said("running").get(0))
                    .isEqualTo(both + " []");
            assertThat(old.said("running").get(1))
                    .startsWith(both)
                    .contains("ERROR", "format 2, which needs a newer library");
            assertThat(old.said("started").subList(1, 3))
                    .allMatch(refusal -> refusal.contains("format 2, which needs a newer library"));
            assertThat(place.start("later").repository().version("old", 1).status())
                    .isEqualTo(SkillVersion.Status.PURGED);
        }
    }
}
