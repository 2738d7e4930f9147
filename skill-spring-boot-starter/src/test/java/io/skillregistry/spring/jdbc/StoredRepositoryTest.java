package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Skill;
import io.skillregistry.TenantEraser;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.jdbc.Place.Service;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.util.FileSystemUtils;

/** The repositories in {@code repository-format-1/} were written once. Every later version must open them as they are. */
class StoredRepositoryTest {

    @ParameterizedTest
    @EnumSource(Place.Kind.class)
    void everyVersionAndStepIsReadAndTheLogGoesOn(Place.Kind kind, @TempDir Path dir) throws Exception {
        try (Place place = new Place(kind.newAddress(dir))) {
            if (place.cluster == null) {
                FileSystemUtils.copyRecursively(
                        Path.of("src/test/resources/repository-format-1/folder"), Path.of(place.address));
            } else {
                ResourceDatabasePopulator dump = new ResourceDatabasePopulator(new ClassPathResource(
                        "repository-format-1/" + kind.name().toLowerCase(Locale.ROOT) + ".sql"));
                dump.setSqlScriptEncoding(UTF_8.name());
                dump.execute(place.cluster.pool());
            }
            Service service = place.start("new");
            SkillRepository repository = service.repository();
            assertThat(repository.names().stream().flatMap(name -> repository.history(name).stream()))
                    .map(version -> version + ": "
                            + version.steps().stream()
                                    .map(step -> step.action() + " " + step.actor() + step.reason())
                                    .collect(Collectors.joining(", ")))
                    .containsExactly(
                            "git 1 RETIRED: PUBLISHED Zoë, RELEASED Zoë, WITHDRAWN Zoë",
                            "pdf 1 RELEASED: PUBLISHED Zoë, RELEASED Zoë, RELEASED Zoë",
                            "pdf 2 RETIRED: PUBLISHED Zoë, RELEASED Zoë",
                            "pdf 3 REJECTED: PUBLISHED Zoë, REJECTED Zoë \"No\" 😀",
                            "pdf 4 PENDING: PUBLISHED Zoë");
            // Opening a file checks it against its hash.
            assertThat(repository.names().stream().flatMap(name -> repository.history(name).stream()))
                    .allSatisfy(version -> assertThat(version.files())
                            .allSatisfy(path -> assertThat(repository.open(version.name(), version.number(), path))
                                    .isNotEmpty()));
            assertThat(repository.version("pdf", 4).problems())
                    .map(Object::toString)
                    .containsExactly("WARNING upload:/pdf/:2: Checked.");
            Skill pdf = service.registry().require("pdf");
            assertThat(pdf.open("scripts/說明.sh")).hasContent("One");
            assertThat(pdf.digest()).isEqualTo(repository.version("pdf", 1).digest());
            assertThat(service.registry()
                            .forTenant("../租户")
                            .require(Cluster.ODD_NAME)
                            .instructions())
                    .isEqualTo("Own");

            repository.release("pdf", 4);
            assertThat(place.start("next").registry().require("pdf").instructions())
                    .isEqualTo("Four");

            repository.purge("pdf", 3);
            TenantEraser.of(service.registry()).erase("../租户");
            SkillRepository redacted = place.start("redacted").repository();
            assertThat(redacted.history("pdf")).isEqualTo(repository.history("pdf"));
            assertThat(redacted.tenants()).isEmpty();
        }
    }
}
