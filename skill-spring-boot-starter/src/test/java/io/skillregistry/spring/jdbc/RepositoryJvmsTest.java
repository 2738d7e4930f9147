package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.jdbc.Place.Service;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Three JVMs publish and release the same names, and one is killed. On PostgreSQL a fourth writes states beside them. It
 * runs an earlier release if SKILLS_TEST_RELEASED_JARS holds the class path of that release's two jars.
 */
@Tag("process")
class RepositoryJvmsTest {

    private static final List<String> NAMES = List.of("git", "pdf");

    private final List<Jvm> jvms = new ArrayList<>();

    /** Publishes both names in one zip and releases them, until it reads a second line. Then it says what it serves. */
    static final class Publisher {

        public static void main(String[] arguments) throws Exception {
            try (Place place = new Place(arguments[1])) {
                Service service = place.start(arguments[0], settings -> settings.pollInterval(Duration.ofMillis(50)));
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
                System.out.println("ready>");
                input.readLine();
                for (int i = 0; !input.ready(); i++) {
                    String body = arguments[0] + "-" + i;
                    for (SkillVersion version : service.repository()
                            .publish(Place.zip(
                                    "git/SKILL.md",
                                    Place.text("git", body),
                                    "git/a.md",
                                    body,
                                    "pdf/SKILL.md",
                                    Place.text("pdf", body),
                                    "pdf/a.md",
                                    body))) {
                        System.out.println("published>" + version.name() + " " + version.number() + " " + body);
                        service.repository().release(version.name(), version.number());
                        System.out.println("released>" + version.name() + " " + version.number());
                    }
                }
                System.out.println("stopped>" + input.readLine());
                while (input.readLine() != null) {
                    System.out.println("serves>" + served(service.registry()));
                }
            }
        }

        private Publisher() {}
    }

    private static String served(Registry registry) {
        return registry.list().stream()
                .map(skill -> skill.name() + " " + skill.version() + " " + skill.digest())
                .collect(joining(", "));
    }

    @AfterEach
    void killAll() throws InterruptedException {
        for (Jvm jvm : jvms) {
            jvm.kill();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FOLDER", "POSTGRESQL"})
    void everyAcknowledgedVersionIsWholeAndAllAgreeAfterAKill(Place.Kind kind, @TempDir Path dir) throws Exception {
        try (Place place = new Place(kind.newAddress(dir))) {
            for (String name : List.of("one", "two", "three")) {
                jvms.add(new Jvm(Publisher.class, name, place.address));
            }
            if (place.cluster != null) {
                String released = System.getenv("SKILLS_TEST_RELEASED_JARS");
                String classpath = System.getProperty("java.class.path");
                jvms.add(new Jvm(
                        released == null ? classpath : released + File.pathSeparator + classpath,
                        128,
                        Replica.class,
                        "states",
                        place.address));
            }
            List<Jvm> publishers = jvms.subList(0, 3);
            List<Jvm> survivors = jvms.subList(0, 2);
            jvms.forEach(jvm -> jvm.says("ready", 1));
            jvms.forEach(jvm -> jvm.input.println("write"));
            publishers.forEach(jvm -> jvm.says("released", 10));
            jvms.get(2).kill();
            survivors.forEach(jvm -> jvm.saysMore("released", 10));
            jvms.forEach(jvm -> jvm.input.println("stop"));
            survivors.forEach(jvm -> jvm.says("stopped", 1));

            Service restarted = place.start("restarted");
            verify(restarted.repository(), publishers);
            assertThat(restarted.registry().problems()).isEmpty();
            assertThat(restarted.registry().count()).isEqualTo(2);
            survivors.forEach(jvm -> await().until(() -> {
                jvm.input.println("ask");
                return jvm.said("serves").contains(served(restarted.registry()));
            }));
            if (place.cluster != null) {
                Jvm states = jvms.get(3);
                states.says("stopped", 1);
                Registry registry = place.cluster.replica("restarted");
                assertThat(states.said("acknowledged"))
                        .isNotEmpty()
                        .allMatch(scope ->
                                registry.statesAt(StateScope.parse(scope)).containsKey("pdf"));
            }
        }
    }

    private static void verify(SkillRepository repository, List<Jvm> publishers) throws Exception {
        List<String> stored = new ArrayList<>();
        List<String> released = new ArrayList<>();
        for (String name : NAMES) {
            List<SkillVersion> history = repository.history(name);
            assertThat(history)
                    .as("an upload is there for both of its names or for neither")
                    .extracting(SkillVersion::number)
                    .isEqualTo(
                            IntStream.rangeClosed(1, repository.history("git").size())
                                    .boxed()
                                    .toList());
            for (SkillVersion version : history) {
                String body = new String(
                        repository.open(name, version.number(), "a.md").readAllBytes(), UTF_8);
                assertThat(repository.open(name, version.number(), "SKILL.md")).hasContent(Place.text(name, body));
                stored.add(name + " " + version.number() + " " + body);
                if (version.status() != SkillVersion.Status.PENDING) {
                    released.add(name + " " + version.number());
                }
            }
        }
        List<String> acknowledged = publishers.stream()
                .flatMap(jvm -> jvm.said("published").stream())
                .toList();
        assertThat(stored).containsAll(acknowledged).hasSizeLessThanOrEqualTo(acknowledged.size() + NAMES.size());
        publishers.forEach(jvm -> assertThat(released).containsAll(jvm.said("released")));
        System.out.printf("%d versions acknowledged, %d stored%n", acknowledged.size(), stored.size());
    }
}
