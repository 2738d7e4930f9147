package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("process")
class ThreeJvmsTest {

    private final List<Jvm> jvms = new ArrayList<>();

    @AfterEach
    void killAll() throws InterruptedException {
        for (Jvm jvm : jvms) {
            jvm.kill();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void noAcknowledgedWriteIsLostAndAllAgreeAfterAKillAndADatabaseCrash(Server server) throws Exception {
        try (Cluster cluster = new Cluster(server.newDatabase())) {
            for (String name : List.of("one", "two", "three")) {
                jvms.add(new Jvm(Replica.class, name, cluster.url));
            }
            jvms.forEach(jvm -> jvm.says("ready", 1));
            jvms.forEach(jvm -> jvm.input.println("write"));
            jvms.forEach(jvm -> jvm.says("acknowledged", 30));

            jvms.get(2).kill();
            List<Jvm> survivors = jvms.subList(0, 2);
            survivors.forEach(jvm -> jvm.saysMore("acknowledged", 15));

            server.control("stop");
            try {
                survivors.forEach(jvm -> jvm.saysMore("refused", 1));
                survivors.forEach(jvm -> jvm.says("unhealthy", 1));
            } finally {
                server.control("start");
            }
            survivors.forEach(jvm -> jvm.saysMore("acknowledged", 30));
            survivors.forEach(jvm -> jvm.input.println("stop"));
            survivors.forEach(jvm -> jvm.says("stopped", 1));

            Registry restarted = cluster.replica("restarted");
            restarted.setState("pdf", ACTIVE, tenant("last"));
            survivors.forEach(jvm -> await().atMost(Duration.ofMinutes(1))
                    .until(() -> jvm.said("heard").contains("tenant:last ACTIVE restarted")));
            verify(cluster, restarted, survivors);
        }
    }

    private void verify(Cluster cluster, Registry restarted, List<Jvm> survivors) {
        List<String> stored = cluster.database(cluster.pool())
                .read(sql ->
                        sql.query("SELECT state_scope FROM skill_state", (row, n) -> sql.text(row, "state_scope")));
        List<String> acknowledged =
                jvms.stream().flatMap(jvm -> jvm.said("acknowledged").stream()).toList();
        List<String> refused =
                jvms.stream().flatMap(jvm -> jvm.said("refused").stream()).toList();
        assertThat(stored).containsAll(acknowledged).doesNotContainAnyElementsOf(refused);

        List<String> expected = stored.stream()
                .map(scope -> scope + " " + restarted.statesAt(StateScope.parse(scope)))
                .toList();
        for (Jvm jvm : survivors) {
            stored.forEach(jvm.input::println);
            jvm.says("holds", stored.size());
            assertThat(jvm.said("holds")).isEqualTo(expected);
            assertThat(jvm.said("heard")).isEqualTo(survivors.get(0).said("heard"));
            assertThat(jvm.said("heard"))
                    .filteredOn(line -> line.startsWith("tenant:"))
                    .doesNotHaveDuplicates()
                    .hasSize(stored.size() - 1);
        }
        System.out.printf(
                "%d writes acknowledged, %d refused, %d changes heard by each survivor%n",
                acknowledged.size(),
                refused.size(),
                survivors.get(0).said("heard").size());
    }
}
