package io.skillregistry.spring.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.mock.env.MockEnvironment;

class ServicePathsTest {

    @Test
    void findsTheConfigurationAndTheDataAmongTheSystemsFolders() {
        MockEnvironment environment = new MockEnvironment()
                .withProperty("home", "/usr/share/data")
                .withProperty("skills.repository.directory", "${home}/uploads")
                .withProperty("skills.roots[0].path", "usr/lib/skills/{tenant}")
                .withProperty("spring.datasource.url", "jdbc:h2:file:/usr/local/lib/app/db;MODE=X")
                .withProperty("skills.project-dir", "/opt/app/lib/other")
                .withProperty("skills.shell.mounts", "/usr/lib/python3");
        environment
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "Config resource 'file [/usr/share/app/application.yml]' via location 'optional:file:./'",
                        Map.of()));

        assertThat(ServicePaths.in(environment))
                .map(Path::toString)
                .containsExactlyInAnyOrder(
                        "/usr/share/data/uploads",
                        "/usr/lib/skills",
                        "/usr/local/lib/app/db",
                        "/usr/share/app/application.yml");
    }
}
