package io.skillregistry.spring.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.publish.SkillGate;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.UploadRefusedException;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.jdbc.SkillsJdbcAutoConfiguration;
import io.skillregistry.spring.jdbc.SkillsJdbcRepositoryAutoConfiguration;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;

/** The repository as a bean, and the examples of docs/publishing.md. */
class PublishingTest {

    @TempDir
    Path dir;

    private final List<String> heard = new ArrayList<>();
    private ApplicationContextRunner runner;

    @BeforeEach
    void prepare() {
        runner = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsRepositoryAutoConfiguration.class,
                        SkillsJdbcAutoConfiguration.class,
                        SkillsJdbcRepositoryAutoConfiguration.class))
                .withInitializer(starting -> starting.addApplicationListener(event -> {
                    if (event instanceof SkillVersionEvent step) {
                        heard.add(step.getStep().action() + " " + step.getVersion() + " " + step.isRemote());
                    }
                }))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.roots.bundled=",
                        "skills.repository.type=file");
    }

    static InputStream zip(String body) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("pdf/SKILL.md"));
            zip.write(("---\nname: pdf\ndescription: Fills forms.\n---\n" + body).getBytes(UTF_8));
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    @Test
    void theFirstExampleRunsAndEachStepIsAnEvent() {
        runner.run(context -> {
            SkillRepository repository = context.getBean(SkillRepository.class);
            assertThat(dir).isEmptyDirectory();
            repository.publish(zip("One"));
            repository.release("pdf", 1);
            InputStream zip = zip("Two");

            SkillVersion version = repository.publish(zip).get(0);
            Map<String, String> changes = repository.diff(version.name(), version.number());
            repository.release(version.name(), version.number());
            repository.release(version.name(), 1);
            repository.withdraw(version.name());

            assertThat(changes).isEqualTo(Map.of("SKILL.md", "changed"));
            assertThat(dir.resolve(".san/repository/log")).isNotEmptyDirectory();
            assertThat(heard)
                    .containsExactly(
                            "PUBLISHED pdf 1 PENDING false",
                            "RELEASED pdf 1 RELEASED false",
                            "PUBLISHED pdf 2 PENDING false",
                            "RELEASED pdf 2 RELEASED false",
                            "RELEASED pdf 1 RELEASED false",
                            "WITHDRAWN pdf 1 RETIRED false");
        });
    }

    @Test
    void thePlainJavaExampleRuns() throws IOException {
        Path folder = dir.resolve("repository");

        SkillRepository repository =
                SkillRepository.builder().directory(folder).review(false).build();
        Registry registry = Registry.builder()
                .addSource(repository.source())
                .addSource(repository.tenantSource())
                .build();

        // The build points user.home at an empty folder.
        try (registry) {
            repository.forTenant("acme").publish(zip("Own"));
            assertThat(registry.forTenant("acme").require("pdf").version()).isEqualTo("1");
        }
    }

    static SkillGate commandGate(String... command) {
        return (upload, folder) -> {
            Path report = folder.resolveSibling(".report");
            Process scanner = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(report.toFile())
                    .start();
            try {
                return scanner.waitFor() == 0
                        ? List.of()
                        : List.of(Problem.of(Problem.Severity.ERROR, folder.toUri(), 0, Files.readString(report)));
            } finally {
                scanner.destroyForcibly();
            }
        };
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theGateExampleRefusesWhatItsCommandFindsAndWhenItsCommandIsMissing() {
        String scan = "case $(cat SKILL.md) in *FINDING*) echo SKILL.md has a finding; exit 1;; esac";
        runner.withBean(SkillGate.class, () -> commandGate("sh", "-c", scan)).run(context -> {
            SkillRepository repository = context.getBean(SkillRepository.class);
            assertThatThrownBy(() -> repository.publish(zip("A FINDING")))
                    .isInstanceOf(UploadRefusedException.class)
                    .hasMessageContaining("upload:/pdf/: SKILL.md has a finding");
            assertThat(repository.publish(zip("Clean"))).hasSize(1);
        });
        runner.withBean(SkillGate.class, () -> commandGate("./no-such-scanner"))
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(SkillRepository.class).publish(zip("Clean")))
                        .hasMessageContaining("A gate failed"));
    }

    @Configuration(proxyBeanMethods = false)
    static class PublishesWhileItStarts {

        @Bean
        InitializingBean seed(SkillRepository repository) {
            return () -> repository.publish(zip("Seeded"));
        }

        @Bean
        SkillGate gateThatNeedsTheRegistry(Registry registry) {
            return (upload, folder) -> registry.problems();
        }
    }

    @Test
    void aBeanMayPublishWhileItStartsAndAGateMayNeedTheRegistry() {
        runner.withUserConfiguration(PublishesWhileItStarts.class)
                .withPropertyValues("skills.repository.review=false")
                .run(context -> assertThat(
                                context.getBean(Registry.class).require("pdf").instructions())
                        .isEqualTo("Seeded"));
    }

    static class Audit {
        final List<String> steps = new ArrayList<>();

        @EventListener
        void on(SkillVersionEvent event) {
            steps.add(event.getVersion().toString());
        }
    }

    @Test
    void anEventListenerMethodHearsOfTheStepsThatWereTakenWhileTheApplicationStarted() {
        runner.withUserConfiguration(PublishesWhileItStarts.class, Audit.class).run(context -> {
            context.getBean(SkillRepository.class).release("pdf", 1);
            assertThat(context.getBean(Audit.class).steps).containsExactly("pdf 1 PENDING", "pdf 1 RELEASED");
        });
    }

    @Test
    void withoutATypeThereIsNoBeanAndBadValuesFailStartUp() {
        runner.withPropertyValues("skills.repository.type=none")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(SkillRepository.class));
        Map.of(
                        "skills.repository.type=folder", "skills.repository.type",
                        "skills.repository.type=jdbc", "It needs a DataSource",
                        "skills.repository.poll-interval=0", "skills.repository.poll-interval must be above zero",
                        "skills.limits.upload.files=0", "skills.limits.upload.files must be above zero")
                .forEach((property, message) -> runner.withPropertyValues(property)
                        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message)));
    }

    @Test
    void theDatabaseHoldsVersionsWhereverTheStatesAre() {
        ApplicationContextRunner jdbc = runner.withConfiguration(
                        AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withPropertyValues(
                        "skills.repository.type=jdbc",
                        "skills.repository.review=false",
                        "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        jdbc.withPropertyValues("skills.store.jdbc.initialize-schema=never")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("repository-h2.sql"));
        jdbc.run(context -> context.getBean(SkillRepository.class).publish(zip("One")));
        jdbc.withPropertyValues("skills.store.type=jdbc")
                .run(context ->
                        assertThat(context.getBean(Registry.class).count()).isOne());
        jdbc.withPropertyValues("skills.store.jdbc.registry-id=other")
                .run(context ->
                        assertThat(context.getBean(Registry.class).count()).isZero());
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void aRestoreFromABackupIsAnEvent() {
        List<RepositoryRewoundEvent> events = new CopyOnWriteArrayList<>();
        runner.run(context -> {
            context.addApplicationListener(event -> {
                if (event instanceof RepositoryRewoundEvent rewound) {
                    events.add(rewound);
                }
            });
            SkillRepository repository = context.getBean(SkillRepository.class);
            repository.publish(zip("One"));
            repository.release("pdf", 1);

            Files.delete(dir.resolve(".san/repository/log/0000000002.json"));
            context.getBean(Registry.class).reload();

            await().until(() -> !events.isEmpty());
            assertThat(events)
                    .singleElement()
                    .extracting(event -> event.getProblem().message())
                    .asString()
                    .contains("gone backwards");
        });
    }
}
