package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatesTest extends Fixture {

    private final List<String> heard = new CopyOnWriteArrayList<>();

    @BeforeEach
    void skills() {
        List.of("a", "b").forEach(this::skill);
    }

    private Registry listened(RegistryBuilder builder) {
        Registry registry = open(builder);
        registry.addListener(change -> heard.add(change.toString()));
        return registry;
    }

    @Test
    void explainNamesTheLayerThatDecides() {
        skill("manual", "description: D.\ndisable-model-invocation: true", "");
        Registry registry = open(
                builder().defaults(ACTIVE, "*a*", "typo").defaults(DISABLE, "a").defaults(ENABLE, "a*"));
        assertThat(warnings(registry))
                .singleElement()
                .asString()
                .contains("skills.defaults.active", "'typo' matches no skill");
        assertThat(registry.explain("b").decidedBy()).isEqualTo("default");
        assertThat(registry.explain("manual"))
                .extracting(Explanation::decidedBy, why -> why.skill().state())
                .containsExactly("frontmatter", ENABLE);
        assertThat(registry.explain("a"))
                .extracting(
                        Explanation::decidedBy,
                        Explanation::pattern,
                        why -> why.skill().state())
                .containsExactly("pattern", "a", DISABLE);
        assertThat(registry.setState("a", ACTIVE, StateScope.tenant("t")).state())
                .isEqualTo(ACTIVE);
        assertThat(registry.explain("a", "t").decidedBy()).isEqualTo("tenant");
        registry.setState("a", DISABLE, PROJECT);
        assertThat(registry.setState("a", ENABLE, USER).state()).isEqualTo(DISABLE);
        assertThat(registry.explain("a", "t").decidedBy()).isEqualTo("project");
        assertThat(registry.explain("a", "t").layers())
                .containsExactly(
                        entry("tenant", ACTIVE),
                        entry("project", DISABLE),
                        entry("user", ENABLE),
                        entry("pattern", DISABLE),
                        entry("default", ENABLE));
        assertThat(registry.disabledAt(PROJECT)).containsExactly("a");
        assertThat(registry.disabledAt(USER)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "git:*,true",
        "*commit,true",
        "g*t:*m*t,true",
        "git:commit*,true",
        "git,false",
        "*git,false",
        "git:co*ommit,false",
        "g.t:*,false",
        "*x*,false"
    })
    void aStarIsTheOnlyWildcard(String pattern, boolean matches) {
        skill(root().resolve("c"), "git:commit", "D.");
        assertThat(open(builder().defaults(DISABLE, pattern)).isEnabled("git:commit"))
                .isEqualTo(!matches);
    }

    @Test
    void readingCreatesNoFileAndWritingUsesSansFormat() throws IOException {
        Registry registry = open();
        registry.reload();
        assertThat(dir.resolve("home")).doesNotExist();
        assertThat(root().getParent().toFile().list()).containsExactly("skills");
        registry.setState("b", ACTIVE, PROJECT);
        registry.setState("a", ACTIVE, PROJECT);
        registry.setState("b", DISABLE, PROJECT);
        assertThat(Files.readString(stateFile()))
                .isEqualTo("{\n  \"skills\": {\n    \"a\": \"active\",\n    \"b\": \"disable\"\n  }\n}\n");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void unknownKeysAbsentSkillsPermissionsAndALinkSurviveAWrite() throws IOException {
        Path real = write(
                dir.resolve("dotfiles/s.json"),
                "{\"v\": 1.10, \"skills\": {\"gone\\\"文\": \"active\"}, \"x\": {\"y\": [null, \"}\"]}, \"s\": \"t\"}");
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-rw----"));
        link(stateFile(), "../../dotfiles/s.json");
        open().setState("a", DISABLE, PROJECT);
        assertThat(stateFile()).isSymbolicLink();
        assertThat(Files.readString(real)).contains("\"v\": 1.10,", "\"x\": {\"y\": [null, \"}\"]},", "\"s\": \"t\"");
        assertThat(open().statesAt(PROJECT)).isEqualTo(Map.of("a", DISABLE, "gone\"文", ACTIVE));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-rw----");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF{\"skills\":{\"a\":\"disable\"}}",
                "{\r\n\"skills\":{\"a\":\"disable\",},\r\n}",
                "{\"Skills\":{\"a\":\"DISABLED\",\"b\":\"Enabled\"}}"
            })
    void aFileAsPeopleSaveItReadsAsMeant(String json) {
        write(stateFile(), json);
        assertThat(open().list()).extracting(Skill::state).containsExactly(DISABLE, ENABLE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{\"skills\": null}"})
    void anEmptyObjectHoldsNoStates(String json) {
        write(stateFile(), json);
        assertThat(open().problems()).isEmpty();
        assertThat(open().statesAt(PROJECT)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n\"skills\": {\"a\": \"dis",
                "{\n\"skills\": {\"a\": \"off\"}}",
                "{\n\"skills\": {\"a\": false}}",
                "{\n\"skills\": [\"a\"]}",
                "\n[]",
                "{}\n{}",
                "{\n\"a\": \"disable\"}",
                "{\n\"skils\": {\"a\": \"disable\"}}",
                "{\"skills\": {\"a\": \"disable\",\n\"a\": \"active\"}}",
                "{\n<<<<<<< HEAD\n}"
            })
    void damageFailsStartUpAndLaterKeepsTheStatesAndRefusesWrites(String json) throws IOException {
        Registry registry = open();
        registry.setState("a", DISABLE, PROJECT);
        write(stateFile(), json);
        assertThatThrownBy(this::open)
                .isInstanceOf(StateStoreException.class)
                .hasMessageContaining("skills.json:2: The state file is damaged");
        assertThatThrownBy(() -> registry.setState("b", ACTIVE, PROJECT))
                .isInstanceOf(StateStoreException.class)
                .hasMessageContaining("skills.json:2");
        registry.reload();
        assertThat(registry.list()).extracting(Skill::state).containsExactly(DISABLE, ENABLE);
        assertThat(errors(registry)).hasSize(1);
        assertThat(registry.status().storeFailure()).isPresent();
        assertThat(Files.readString(stateFile())).isEqualTo(json);
        write(stateFile(), "{}");
        registry.reload();
        assertThat(registry.problems()).isEmpty();
        assertThat(registry.isEnabled("a")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileThatVanishesOrEmptiesIsRestoredByTheNextWrite(boolean vanishes) throws IOException {
        Registry registry = open();
        registry.setState("a", DISABLE, PROJECT);
        write(stateFile(), "");
        if (vanishes) {
            Files.delete(stateFile());
        }
        registry.reload();
        assertThat(registry.isEnabled("a")).isFalse();
        assertThat(warnings(registry)).singleElement().asString().contains("empty or gone");
        registry.clearState("b", PROJECT);
        assertThat(registry.problems()).isEmpty();
        assertThat(open().isEnabled("a")).isFalse();
    }

    @Test
    void theLongestNameThatLoadsCanBeStoredAndReadAgain() {
        String name = "n".repeat(65_000);
        skill(root().resolve("long"), name, "D.");
        open(builder().maxNameLength(name.length())).setState("long", DISABLE, PROJECT);
        assertThat(open().statesAt(PROJECT)).containsExactly(entry(name, DISABLE));
    }

    @Test
    void noWriteMakesAFileTooLargeToOpen() {
        assumeTrue(Runtime.getRuntime().maxMemory() > 1 << 30, "A file of 64 MiB needs a heap of 1 GiB");
        String empty = "{\"skills\": {}, \"notes\": [\"\"]}";
        write(stateFile(), empty.replace("[\"", "[\"" + "x".repeat((64 << 20) - empty.length())));
        Registry registry = open();
        assertThatThrownBy(() -> registry.setState("a", DISABLE, PROJECT)).hasMessageContaining("larger than 64 MiB");
        assertThat(stateFile()).hasSize(64 << 20);
    }

    @Test
    void aWriteThatFailsChangesNothing() throws IOException {
        Registry registry = listened(builder());
        registry.setState("b", DISABLE, PROJECT);
        String before = Files.readString(stateFile());
        // Permissions would not stop root, so a folder stands where the temporary file goes.
        write(stateFile().resolveSibling("skills.json.tmp/x"), "");
        write(dir.resolve("home"), "a file, not a folder");
        for (StateScope scope : List.of(PROJECT, USER)) {
            assertThatThrownBy(() -> registry.setState("a", ACTIVE, scope))
                    .isInstanceOf(StateStoreException.class)
                    .hasMessageContaining("Cannot write");
        }
        registry.reload();
        assertThat(registry.listActive()).isEmpty();
        assertThat(heard).hasSize(1);
        assertThat(Files.readString(stateFile())).isEqualTo(before);
    }

    @Test
    void aSharedStoreIsPolledAndItsFailureKeepsTheLastStates() {
        AtomicReference<SkillState> stored = new AtomicReference<>(ACTIVE);
        Registry registry = listened(builder().stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                copy.replaceAll(
                        Map.of(PROJECT, Map.of("b", DISABLE, "a", Objects.requireNonNull(stored.get(), "down"))));
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {
                copy.replaceAll(Map.of());
                throw new IllegalStateException("read-only");
            }

            @Override
            public Optional<Duration> pollInterval() {
                return Optional.of(Duration.ofMillis(5));
            }
        }));
        assertThatThrownBy(() -> registry.clearState("b", PROJECT))
                .isInstanceOf(StateStoreException.class)
                .hasMessageContaining("read-only");
        stored.set(null);
        await().until(() -> registry.status().storeFailure().isPresent());
        assertThat(errors(registry)).singleElement().asString().contains("down");
        assertThat(errors(registry.forTenant("t"))).isEmpty();
        assertThat(registry.list()).extracting(Skill::state).containsExactly(ACTIVE, DISABLE);
        stored.set(ENABLE);
        await().untilAsserted(() -> assertThat(heard).containsExactly("a: ACTIVE -> ENABLE (project, remote)"));
    }

    @Test
    void whenHomeIsTheProjectThereIsOneStore() throws IOException {
        link(dir.resolve("home"), "project");
        Registry registry = listened(builder());
        registry.setState("a", DISABLE, PROJECT);
        assertThat(registry.setState("a", ACTIVE, USER).state()).isEqualTo(ACTIVE);
        assertThat(registry.statesAt(USER))
                .isEqualTo(registry.statesAt(PROJECT))
                .hasSize(1);
        assertThat(heard).containsExactly("a: ENABLE -> DISABLE (project)", "a: DISABLE -> ACTIVE (user)");
    }

    @Test
    void aWriteTakesUpWhatOthersWroteAndMarksItRemote() {
        Registry registry = listened(builder());
        open().setState("a", ACTIVE, USER);
        open().setState("b", ACTIVE, PROJECT);
        registry.setState("b", ENABLE, PROJECT);
        assertThat(heard)
                .containsExactly(
                        "b: ENABLE -> ACTIVE (project, remote)",
                        "a: ENABLE -> ACTIVE (user, remote)",
                        "b: ACTIVE -> ENABLE (project)");
    }

    @Test
    void writesToBothFilesByAnotherProcessTellOfNoStateThatNeverHeld() {
        Registry registry = listened(builder().defaultState(DISABLE));
        write(stateFile(), "{\"skills\": {\"a\": \"disable\", \"a-tenants-own\": \"disable\"}}");
        open().setState("a", ACTIVE, USER);
        registry.reload();
        assertThat(heard)
                .containsExactly(
                        "a: DISABLE -> DISABLE (project, remote)",
                        "a-tenants-own: DISABLE -> DISABLE (project, remote)");
    }

    @Test
    void onlyEffectiveChangesAndTheOffSwitchArePublished() {
        Registry registry = listened(builder().defaultState(DISABLE));
        registry.setState("a", DISABLE, USER);
        registry.setState("a", DISABLE, PROJECT);
        registry.setState("a", DISABLE, PROJECT);
        registry.setState("a", ACTIVE, StateScope.tenant("t"));
        registry.clearState("a", PROJECT);
        assertThat(heard).containsExactly("a: DISABLE -> DISABLE (project)", "a: DISABLE -> DISABLE (project)");
    }

    @Test
    void aChangeIsDurableWhenHeardAndCarriesItsActorAndTime() {
        Registry registry = open(builder().actor(() -> "ada").clock(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)));
        registry.setStateChangeObserver(change -> heard.add("replaced"));
        registry.setStateChangeObserver(change -> heard.add(change.actor() + " " + change.time() + " "
                + open().require("a").state() + " " + registry.require("a").state()));
        registry.setState("a", ACTIVE, USER);
        registry.setStateChangeObserver(null);
        registry.addListener(change -> heard.add("closed")).close();
        registry.clearState("a", USER);
        assertThat(heard).containsExactly("ada 1970-01-01T00:00:00Z ACTIVE ACTIVE");
    }

    @Test
    void whatAListenerCausesFollowsTheCurrentChangeAndWhatItThrowsHarmsNobody() {
        Registry registry = open();
        registry.addListener(change -> {
            registry.setState("b", ACTIVE, USER);
            throw new AssertionError("on purpose");
        });
        registry.addListener(change -> heard.add(change.name()));
        registry.setState("a", ACTIVE, USER);
        assertThat(heard).containsExactly("a", "b");
    }

    @Test
    void concurrentChangesArriveInOrderOnTheirOwnThreads() throws Exception {
        Registry registry = open(builder()
                .stateStore(StateStore.inMemory())
                .actor(() -> Thread.currentThread().getName()));
        List<StateChange> changes = new ArrayList<>();
        registry.addListener(change -> {
            changes.add(change);
            if (!change.actor().equals(Thread.currentThread().getName())) {
                heard.add("on another thread");
            }
        });
        DurabilityTest.together(
                3,
                thread -> IntStream.range(0, 500)
                        .forEach(i -> registry.setState(
                                "a", List.of(DISABLE, ENABLE, ACTIVE).get((thread + i) % 3), USER)));
        assertThat(heard).isEmpty();
        assertThat(changes).hasSizeGreaterThan(400);
        IntStream.range(1, changes.size())
                .forEach(i -> assertThat(changes.get(i).previous())
                        .isEqualTo(changes.get(i - 1).current()));
        assertThat(changes.get(changes.size() - 1).current())
                .isEqualTo(registry.require("a").state());
    }
}
