package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.StateChange;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeLogTest extends OnEachDatabase {

    @Test
    void pollingPublishesEveryChangeInOrderWithItsActor() {
        Registry writer = cluster.replica("zoë 😀");
        cluster.set("poll-interval", Duration.ofMillis(20));
        List<StateChange> heard = Cluster.changes(cluster.replica("bob"));
        writer.setState("pdf", DISABLE, PROJECT);
        writer.setState("pdf", ACTIVE, PROJECT);
        writer.clearState("pdf", PROJECT);

        await().untilAsserted(() -> assertThat(heard)
                .extracting(StateChange::current, StateChange::actor, StateChange::remote)
                .containsExactly(
                        tuple(DISABLE, "zoë 😀", true), tuple(ACTIVE, "zoë 😀", true), tuple(ENABLE, "zoë 😀", true)));
    }

    @Test
    void aSlowCommitIsNotOvertakenAndSoNotMissed() throws Exception {
        Faulty slowSource = new Faulty(cluster.pool());
        Registry slow = cluster.replica("slow", slowSource);
        Registry reader = cluster.replica("reader");
        Registry fast = cluster.replica("fast");
        cluster.set("timeout", Duration.ofMillis(300));
        Database impatient = cluster.database(cluster.pool());
        List<StateChange> heard = Cluster.changes(reader);
        CountDownLatch committing = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        slowSource.beforeCommit = () -> {
            committing.countDown();
            release.await();
        };

        CompletableFuture<Skill> first = CompletableFuture.supplyAsync(() -> slow.setState("pdf", ACTIVE, PROJECT));
        committing.await();
        CompletableFuture<Skill> second = CompletableFuture.supplyAsync(() -> fast.setState("git", ACTIVE, PROJECT));
        try {
            assertThatThrownBy(() -> impatient.write(sql -> new StateTables(sql, "default").lockHead()))
                    .isInstanceOf(StateStoreException.class);
            reader.reload();
            assertThat(reader.status().storeFailure()).isEmpty();
            assertThat(heard).isEmpty();
        } finally {
            release.countDown();
        }
        first.get();
        second.get();
        reader.reload();

        assertThat(heard).extracting(StateChange::actor).containsExactly("slow", "fast");
    }

    @Test
    void aReplicaThatSleptPastThePrunedLogConvergesByReadingOrByWriting() {
        cluster.set("log-size", 3);
        Registry writer = cluster.replica("ann");
        writer.setState("git", DISABLE, tenant("gone"));
        Registry reading = cluster.replica("bob");
        Registry writing = cluster.replica("cy");
        List<StateChange> heard = Cluster.changes(reading);
        writer.clearState("git", tenant("gone"));
        for (int i = 0; i < 3; i++) {
            writer.setState("pdf", ACTIVE, tenant("t" + i));
        }

        reading.reload();
        writing.setState("git", ACTIVE, USER);

        assertThat(cluster.count("skill_state_change")).isEqualTo(3);
        assertThat(heard)
                .hasSize(4)
                .allMatch(change -> change.remote() && change.actor().isEmpty());
        assertThat(List.of(reading, writing)).allSatisfy(replica -> {
            assertThat(replica.statesAt(tenant("gone"))).isEmpty();
            assertThat(replica.statesAt(tenant("t0"))).isEqualTo(Map.of("pdf", ACTIVE));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aRestoredDatabaseIsFollowedEvenIfItsRevisionsAreUsedAgain(int laterWrites) {
        Registry replica = cluster.replica("ann");
        replica.setState("pdf", DISABLE, PROJECT);
        List<String> tables = List.of("skill_registry", "skill_state", "skill_state_change");
        tables.forEach(table -> cluster.jdbc.execute("CREATE TABLE old_" + table + " AS SELECT * FROM " + table));
        replica.setState("git", ACTIVE, PROJECT);
        for (String table : tables) {
            cluster.jdbc.update("DELETE FROM " + table);
            cluster.jdbc.update("INSERT INTO " + table + " SELECT * FROM old_" + table);
        }
        Registry other = cluster.replica("bob");
        for (int i = 0; i < laterWrites; i++) {
            other.setState("pdf", ACTIVE, tenant("t" + i));
        }

        replica.reload();

        assertThat(replica.statesAt(PROJECT)).isEqualTo(Map.of("pdf", DISABLE));
        assertThat(replica.statesAt(tenant("t0"))).isEqualTo(other.statesAt(tenant("t0")));
    }

    @Test
    void rowsEditedByHandAreTakenUpOnceTheRevisionIsRaised() {
        Registry replica = cluster.replica("ann");
        cluster.jdbc.update("INSERT INTO skill_state VALUES ('default', 'project', 'pdf', 'disable')");
        cluster.jdbc.update("UPDATE skill_registry SET revision = revision + 1 WHERE registry_id = 'default'");
        replica.reload();

        assertThat(replica.isEnabled("pdf")).isFalse();
    }

    @Test
    void registryIdsShareNoSwitchesAndNoLog() {
        Registry billing = cluster.replica("ann");
        billing.setState("pdf", DISABLE, PROJECT);
        cluster.set("log-size", 1);
        for (String id : List.of("DEFAULT", "default ")) {
            cluster.set("registry-id", id);
            Registry support = cluster.replica("bob");
            assertThat(support.statesAt(PROJECT)).isEmpty();
            support.setState("git", ACTIVE, PROJECT);
            support.clearState("pdf", PROJECT);
        }

        cluster.set("registry-id", "default");
        assertThat(cluster.replica("cy").statesAt(PROJECT)).isEqualTo(Map.of("pdf", DISABLE));
        assertThat(cluster.count("skill_state_change")).isEqualTo(3);
    }

    @Test
    void aNameTooLongForItsColumnIsRefusedButALongActorIsCut() {
        Registry registry = cluster.replica("\0" + "語".repeat(1000));
        Registry other = cluster.replica("bob");
        List<StateChange> heard = Cluster.changes(other);

        assertThatThrownBy(() -> registry.setState(Cluster.LONGEST_NAME + "s", DISABLE, PROJECT))
                .isInstanceOf(StateStoreException.class)
                .hasMessageContainingAll("255 characters", "Rename");
        registry.setState("pdf", DISABLE, PROJECT);
        other.reload();

        assertThat(heard).extracting(StateChange::actor).containsExactly("\uFFFD" + "語".repeat(253) + "…");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE skill_state SET state = 'of'|Mend or delete that row",
                "UPDATE skill_state SET state_scope = 'PROJECT'|Mend or delete that row",
                "UPDATE skill_registry SET schema_version = 2|schema version 2",
                "DROP TABLE skill_state|If a table is missing"
            })
    void damageKeepsTheLastStatesAndStopsWritesAndNewReplicas(String damage) {
        Registry replica = cluster.replica("ann");
        replica.setState("pdf", DISABLE, PROJECT);
        StateStore another = cluster.store(cluster.pool());
        String message = damage.substring(damage.indexOf('|') + 1);
        cluster.jdbc.execute(damage.substring(0, damage.indexOf('|')));
        cluster.jdbc.update("UPDATE skill_registry SET revision = revision + 1");
        replica.reload();

        assertThat(replica.isEnabled("pdf")).isFalse();
        assertThat(replica.status().storeFailure().orElseThrow()).contains(message);
        assertThatThrownBy(() -> replica.setState("git", ACTIVE, PROJECT)).hasMessageContaining(message);
        assertThatThrownBy(() -> Cluster.registry(another, "bob").build()).hasMessageContaining(message);
    }

    @Test
    void emptiedTablesTurnNoSkillBackOn() {
        Registry replica = cluster.replica("ann");
        replica.setState("pdf", DISABLE, PROJECT);
        cluster.jdbc.update("DELETE FROM skill_state");
        cluster.jdbc.update("DELETE FROM skill_registry");
        replica.reload();

        assertThat(replica.isEnabled("pdf")).isFalse();
        assertThat(replica.status().storeFailure().orElseThrow()).contains("lost its row");
    }
}
