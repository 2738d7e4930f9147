package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store promises, seen through registries that share it. */
@ParameterizedClass
@ValueSource(strings = {"MEMORY", "FILE", "H2", "POSTGRESQL", "MARIADB"})
class StateStoreContractTest {

    @Parameter
    String kind;

    @TempDir
    Path folder;

    private final StateStore memory = StateStore.inMemory();
    private final List<Registry> registries = new ArrayList<>();
    private Cluster cluster;

    /** Starts one more registry on the same stored states. */
    private Registry open() {
        StateStore store = switch (kind) {
            case "MEMORY" -> memory;
            case "FILE" -> StateStore.files(folder.resolve("user.json"), folder.resolve("project.json"));
            default -> {
                if (cluster == null) {
                    cluster = new Cluster(Server.valueOf(kind).newDatabase());
                }
                yield cluster.store(cluster.pool());
            }
        };
        Registry registry = Cluster.registry(store, "ann").build();
        registries.add(registry);
        return registry;
    }

    @AfterEach
    void close() throws Exception {
        registries.forEach(Registry::close);
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void eachScopeKeepsItsLastWriteOverARestart() {
        Registry registry = open();
        assertThat(registry.statesAt(PROJECT)).isEmpty();
        registry.setState("pdf", DISABLE, USER);
        registry.setState("pdf", DISABLE, PROJECT);
        registry.setState("pdf", ENABLE, PROJECT);
        registry.setState("pdf", ACTIVE, tenant("project"));

        Registry restarted = open();
        assertThat(restarted.statesAt(USER)).isEqualTo(Map.of("pdf", DISABLE));
        assertThat(restarted.statesAt(PROJECT)).isEqualTo(Map.of("pdf", ENABLE));
        assertThat(restarted.statesAt(tenant("project"))).isEqualTo(Map.of("pdf", ACTIVE));
    }

    @Test
    void clearingRemovesOneEntryAndMayBeRepeated() {
        Registry registry = open();
        registry.setState("pdf", DISABLE, PROJECT);
        registry.setState("git", ACTIVE, PROJECT);
        Registry other = open();
        registry.clearState("pdf", PROJECT);
        registry.clearState("pdf", PROJECT);
        other.reload();

        assertThat(List.of(registry, other, open()))
                .allSatisfy(each -> assertThat(each.statesAt(PROJECT)).isEqualTo(Map.of("git", ACTIVE)));
    }

    @Test
    void namesCompareExactly() {
        Map<String, SkillState> states = Map.of(
                "pdf",
                ACTIVE,
                "PDF",
                DISABLE,
                "resume",
                ENABLE,
                "résumé",
                ACTIVE,
                Cluster.ODD_NAME,
                DISABLE,
                Cluster.LONGEST_NAME,
                ACTIVE);
        Registry registry = open();
        Registry other = open();
        states.forEach((name, state) -> registry.setState(name, state, PROJECT));
        other.reload();

        assertThat(other.statesAt(PROJECT)).isEqualTo(states);
        assertThat(open().statesAt(PROJECT)).isEqualTo(states);
    }

    @Test
    void tenantIdsCompareExactly() {
        List<String> ids = List.of(
                "acme",
                "ACME",
                "acme ",
                " acme",
                "acmé",
                "acme\u0301",
                "😀",
                "😁",
                "?",
                "ss",
                "ß",
                "%",
                "../a",
                "' OR ''='",
                "a\\",
                "語".repeat(128),
                "😀".repeat(64));
        Registry registry = open();
        ids.forEach(id -> registry.setState("pdf", DISABLE, tenant(id)));
        registry.clearState("pdf", tenant("acme"));

        Registry restarted = open();
        assertThat(ids)
                .filteredOn(id -> restarted.forTenant(id).isEnabled("pdf"))
                .containsExactly("acme");
    }

    @Test
    void anothersWriteIsPublishedOnceAsRemoteAndOnesOwnIsNotRepeated() {
        Registry registry = open();
        Registry other = open();
        List<StateChange> own = Cluster.changes(registry);
        List<StateChange> heard = Cluster.changes(other);
        registry.setState("pdf", ACTIVE, tenant("acme"));
        for (int i = 0; i < 2; i++) {
            registry.reload();
            other.reload();
        }

        assertThat(own).extracting(StateChange::remote).containsExactly(false);
        assertThat(heard)
                .extracting(StateChange::name, StateChange::current, StateChange::scope, StateChange::remote)
                .containsExactly(tuple("pdf", ACTIVE, tenant("acme"), true));
    }

    @Test
    void aWriteFirstTakesUpWhatOthersWrote() {
        Registry registry = open();
        List<StateChange> heard = Cluster.changes(registry);
        open().setState("pdf", DISABLE, PROJECT);

        assertThat(registry.setState("pdf", ACTIVE, tenant("acme")).state()).isEqualTo(DISABLE);
        assertThat(heard).extracting(StateChange::scope, StateChange::remote).containsExactly(tuple(PROJECT, true));
    }

    @Test
    void entriesForAbsentSkillsSurviveOthersWrites() {
        open().setState("pdf", DISABLE, PROJECT);
        Registry registry = open();
        registry.addPluginSkills("extra", plugin(), SkillScope.PROJECT_PLUGIN);
        registry.setState("extra:lint", DISABLE, PROJECT);

        open().setState("pdf", ACTIVE, PROJECT);

        assertThat(open().statesAt(PROJECT)).isEqualTo(Map.of("pdf", ACTIVE, "extra:lint", DISABLE));
    }

    private Path plugin() {
        try {
            Path skill = Files.createDirectories(folder.resolve("plugin/lint"));
            Files.writeString(skill.resolve("SKILL.md"), "---\nname: lint\ndescription: Lints.\n---\nLint.");
            return skill.getParent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void concurrentWritersLoseNothingAndAgree() throws Exception {
        List<Registry> writers = List.of(open(), open(), open());
        Cluster.together(3, w -> {
            for (int i = 0; i < 10; i++) {
                writers.get(w).setState(Cluster.NAMES.get(w), ACTIVE, tenant("t" + i));
                writers.get(w).setState("pdf", List.of(SkillState.values()).get((w + i) % 3), USER);
            }
            return w;
        });

        Registry restarted = open();
        for (Registry registry : registries) {
            registry.reload();
            assertThat(registry.statesAt(USER)).hasSize(1).isEqualTo(restarted.statesAt(USER));
            for (int i = 0; i < 10; i++) {
                assertThat(registry.statesAt(tenant("t" + i))).containsOnlyKeys(Cluster.NAMES.subList(0, 3));
            }
        }
    }
}
