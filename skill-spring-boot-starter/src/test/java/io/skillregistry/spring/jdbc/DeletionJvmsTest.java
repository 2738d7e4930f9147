package io.skillregistry.spring.jdbc;

import static io.skillregistry.spring.jdbc.Place.skill;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.TenantEraser;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.jdbc.Place.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Three JVMs stage, purge and erase versions that share their files, and are killed one after the other. */
@Tag("process")
class DeletionJvmsTest {

    private final List<Jvm> jvms = new ArrayList<>();

    static final class Deleter {
        public static void main(String[] arguments) throws Exception {
            String me = arguments[0];
            Service service =
                    new Place(arguments[1]).start(me, settings -> settings.pollInterval(Duration.ofMillis(50)));
            TenantEraser eraser = TenantEraser.of(service.registry());
            SkillRepository own = service.repository().forTenant(me);
            for (int round = 1; ; round++) {
                own.publish(skill("kept" + round, "Round " + round));
                own.stage("kept" + round, 1, Stage.percent(round % 100 + 1));
                System.out.println("staged>kept" + round);
                // Its reference is the file that another JVM is about to keep.
                own.publish(skill("purged" + round, "Round " + (round + 1)));
                own.purge("purged" + round, 1);
                System.out.println("purged>purged" + round);
                service.repository().forTenant(me + round).publish(skill("secret", "Round " + (round + 1)));
                eraser.erase(me + round);
                System.out.println("erased>" + me + round);
            }
        }

        private Deleter() {}
    }

    @AfterEach
    void killAll() throws InterruptedException {
        for (Jvm jvm : jvms) {
            jvm.kill();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FOLDER", "POSTGRESQL"})
    void everyAcknowledgedStepStandsAndEveryDeletionIsFinished(Place.Kind kind, @TempDir Path dir) throws Exception {
        try (Place place = new Place(kind.newAddress(dir))) {
            List<String> names = List.of("one", "two", "three");
            for (String name : names) {
                jvms.add(new Jvm(Deleter.class, name, place.address));
            }
            for (Jvm jvm : jvms) {
                jvm.saysMore(List.of("staged", "purged", "erased").get(jvms.indexOf(jvm)), 2);
                jvm.kill();
            }
            Service restarted = place.start("restarted");
            restarted.registry().reload();
            assertThat(restarted.registry().problems()).isEmpty();
            String stored = place.everything();
            for (String name : names) {
                Jvm jvm = jvms.get(names.indexOf(name));
                SkillRepository own = restarted.repository().forTenant(name);
                assertThat(own.staged()).map(SkillVersion::name).containsAll(jvm.said("staged"));
                assertThat(jvm.said("purged"))
                        .allMatch(purged -> own.version(purged, 1).status() == Status.PURGED);
                assertThat(restarted.repository().tenants()).noneMatch(jvm.said("erased")::contains);
            }
            Set<String> held = new HashSet<>();
            for (String tenant : restarted.repository().tenants()) {
                SkillRepository own = restarted.repository().forTenant(tenant);
                for (String name : own.names()) {
                    for (String path : own.version(name, 1).files()) {
                        held.add(new String(own.open(name, 1, path).readAllBytes(), UTF_8));
                    }
                }
            }
            assertThat(place.storedFiles())
                    .as("all that is held, and what each killed upload had stored")
                    .isBetween((long) held.size(), held.size() + 3L * names.size());
            assertThat(stored.split("\"name\":\"secret\"", -1).length - 1)
                    .as("at most the last upload of each, and the copy of the last entry")
                    .isLessThanOrEqualTo(names.size() + 1);
        }
    }
}
