package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the registry and a store owe each other. */
class StoresTest extends Fixture {

    @BeforeEach
    void skills() {
        List.of("a", "b", "c").forEach(this::skill);
    }

    @Test
    void registriesThatShareAMemoryStoreTakeUpEachOthersWrites() {
        RegistryBuilder builder = builder().stateStore(StateStore.inMemory());
        Registry one = open(builder);
        open(builder).setState("a", DISABLE, USER);
        assertThat(open(builder).isEnabled("a")).isFalse();
        one.setState("b", ACTIVE, PROJECT);
        assertThat(one.list()).extracting(Skill::state).containsExactly(DISABLE, ACTIVE, ENABLE);
        assertThat(one.status().store()).isEqualTo("memory");
    }

    @Test
    void aStoreWithALogTellsOfEachWriteWithItsActorAndKeepsItsPlace() {
        List<Long> positions = new ArrayList<>();
        Registry registry = open(builder().stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                positions.add(copy.revision());
                if (copy.revision() == 7) {
                    copy.change(PROJECT, "a", ACTIVE, "ada", Instant.EPOCH);
                    copy.change(PROJECT, "a", null, "bob", Instant.EPOCH);
                    copy.report(USER, Problem.of(Problem.Severity.WARNING, URI.create("log:/"), 0, "Slow."));
                }
                copy.advanceTo(copy.revision() + 8);
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {}
        }));
        List<StateChange> heard = new ArrayList<>();
        registry.addListener(heard::add);
        registry.reload();
        registry.setState("b", ACTIVE, USER);
        assertThat(positions).containsExactly(-1L, 7L);
        assertThat(heard)
                .extracting(StateChange::actor, StateChange::current, StateChange::remote)
                .containsExactly(tuple("ada", ACTIVE, true), tuple("bob", ENABLE, true), tuple("", ACTIVE, false));
        assertThat(warnings(registry)).containsExactly("WARNING log:/: Slow.");
    }

    @Test
    void aLargeFileAnswersForEachNameAfterEveryKindOfWrite() {
        write(
                stateFile(),
                IntStream.range(0, 40)
                        .mapToObj("\"absent-%d\": \"active\","::formatted)
                        .collect(Collectors.joining("", "{\"skills\": {", "\"a\": \"disable\", \"b\": \"active\"}}")));
        Registry registry = open();
        assertThat(registry.list()).extracting(Skill::state).containsExactly(DISABLE, ACTIVE, ENABLE);
        registry.setState("c", DISABLE, PROJECT);
        registry.setState("b", DISABLE, PROJECT);
        registry.clearState("a", PROJECT);
        assertThat(registry.list()).extracting(Skill::state).containsExactly(ENABLE, DISABLE, DISABLE);
        assertThat(registry.statesAt(PROJECT)).hasSize(42).isEqualTo(open().statesAt(PROJECT));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b", "c"})
    void changingOneEntryLeavesItsNeighbours(String name) {
        Registry registry = open();
        List.of("a", "b", "c").forEach(each -> registry.setState(each, ACTIVE, PROJECT));
        registry.setState(name, DISABLE, PROJECT);
        assertThat(open().disabledAt(PROJECT)).containsExactly(name);
        assertThat(open().listActive()).hasSize(2);
    }

    @Test
    void aFileLaidOutByHandSinceOurLastWriteIsWrittenRight() {
        Registry registry = open();
        registry.setState("a", ACTIVE, PROJECT);
        write(stateFile(), "{\"skills\":{\"b\":\"active\"}}");
        registry.setState("b", DISABLE, PROJECT);
        assertThat(open().statesAt(PROJECT)).containsExactly(entry("b", DISABLE));
        assertThat(registry.statesAt(PROJECT)).containsExactly(entry("b", DISABLE));
    }

    @Test
    void aTemporaryFileLeftByACrashIsNoObstacle() {
        Path left = write(stateFile().resolveSibling("skills.json.tmp"), "{\"half");
        open().setState("a", DISABLE, PROJECT);
        assertThat(left).doesNotExist();
        assertThat(open().isEnabled("a")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-rw----", "rw-------", "rw-r--r--"})
    void accessAndAttributesSurviveAWriteAndTheLockFileSharesTheAccess(String mode) throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setAttributeViews("unix", "user")
                .build())) {
            Path file = write(disk.getPath("/states.json"), "{}");
            UserPrincipalLookupService people = disk.getUserPrincipalLookupService();
            Map<String, Object> access = Map.of(
                    "owner", people.lookupPrincipalByName("service"),
                    "group", people.lookupPrincipalByGroupName("operators"),
                    "permissions", PosixFilePermissions.fromString(mode));
            for (var each : access.entrySet()) {
                Files.setAttribute(file, "posix:" + each.getKey(), each.getValue());
            }
            Files.setAttribute(file, "user:label", new byte[] {7});
            open(builder().stateStore(StateStore.files(file, file))).setState("a", DISABLE, PROJECT);
            assertThat(file).content().contains("disable");
            assertThat(Files.getAttribute(file, "user:label")).isEqualTo(new byte[] {7});
            for (Path each : List.of(file, disk.getPath("/states.json.lock"))) {
                assertThat(Files.readAttributes(each, "posix:owner,group,permissions"))
                        .isEqualTo(access);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"unix", "dos"})
    void aFileThatCouldHaveAnAccessListIsCopiedEvenIfANewOneWouldLookTheSame(String view) throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setAttributeViews(view, "user")
                .setDefaultAttributeValue("posix:permissions", "rw-rw-r--")
                .build())) {
            Path file = Files.setAttribute(write(disk.getPath("/states.json"), "{}"), "user:label", new byte[] {7});
            open(builder().stateStore(StateStore.files(file, file))).setState("a", DISABLE, PROJECT);
            assertThat(Files.getAttribute(file, "user:label")).isEqualTo(new byte[] {7});
        }
    }

    @Test
    void aLinkLoopInTheFilesPlaceIsAFailureAndAHomeThatIsAFileIsNone() throws IOException {
        write(dir.resolve("home"), "as /dev/null is");
        Registry registry = open();
        assertThat(registry.problems()).isEmpty();
        assertThat(registry.status().store()).isEqualTo(dir.resolve("home/.san/skills.json") + " and " + stateFile());
        link(stateFile(), "skills.json");
        assertThatThrownBy(() -> registry.setState("a", DISABLE, PROJECT)).isInstanceOf(StateStoreException.class);
        assertThatThrownBy(this::open).hasMessageContaining("cannot be read");
    }

    @Test
    void aTenantsOldFileIsReadAgainWhenItChangesAndACopyOfItIsRefused() throws IOException {
        open().setState("a", DISABLE, StateScope.tenant("acme"));
        Path file = Files.setLastModifiedTime(tenantFile(), FileTime.fromMillis(0));
        Registry registry = open();
        registry.reload();
        assertThat(registry.forTenant("acme").isEnabled("a")).isFalse();
        write(file, "{\"note\": \"x\", \"tenant\": \"acme\", \"skills\": {\"a\": \"active\"}}");
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        registry.reload();
        assertThat(names(registry.forTenant("acme").listActive())).containsExactly("a");
        registry.setState("b", ACTIVE, StateScope.tenant("acme"));
        assertThat(file).content().containsOnlyOnce("\"tenant\"");

        Files.copy(file, file.resolveSibling("t-other.json"));
        registry.reload();
        assertThat(errors(registry)).singleElement().asString().contains("t-other.json", "does not fit its name");
    }

    @Test
    void noWriteHidesTheDamageInATenantsFile() throws IOException {
        Registry registry = open();
        open().setState("a", DISABLE, StateScope.tenant("Acme Ltd."));
        Path damaged = write(tenantFile(), "{");
        registry.reload();
        for (StateScope scope : List.of(PROJECT, USER, StateScope.tenant("other"))) {
            registry.setState("b", ACTIVE, scope);
            assertThat(errors(registry)).singleElement().asString().contains(damaged + ":1");
        }
        assertThatThrownBy(() -> registry.setState("b", ACTIVE, StateScope.tenant("Acme Ltd.")))
                .isInstanceOf(StateStoreException.class);
        assertThat(errors(registry)).hasSize(1);
        assertThat(damaged).hasContent("{");
        Files.delete(damaged);
        registry.reload();
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void anotherTenantsStatesInATenantsFileAreDamage() throws IOException {
        Registry registry = open();
        registry.setState("a", DISABLE, StateScope.tenant("acme"));
        write(tenantFile(), "{\"tenant\": \"globex\", \"skills\": {\"a\": \"active\"}}");
        assertThatThrownBy(() -> registry.setState("b", ACTIVE, StateScope.tenant("acme")))
                .hasMessageContaining("does not fit its name");
        registry.reload();
        assertThat(errors(registry.forTenant("acme"))).hasSize(1);
        assertThat(registry.forTenant("acme").isEnabled("a")).isFalse();
    }

    /** Starts on a folder, makes one write if it can, and prints what came of it. */
    static final class Starter {
        public static void main(String[] args) {
            Path file = Path.of(args[0]);
            try (Registry registry = Registry.builder()
                    .inMemory()
                    .addSource(SkillSource.of(SkillScope.PROJECT, Map.of("a/SKILL.md", text("a", "D."))))
                    .stateStore(StateStore.files(file, file))
                    .build()) {
                if (Files.exists(file)) {
                    registry.setState("a", DISABLE, PROJECT);
                }
                System.out.println(registry.statesAt(PROJECT).size() + " states");
            } catch (StateStoreException e) {
                System.out.println(e.getMessage());
            }
        }

        private Starter() {}
    }

    private String startWith(String option) throws Exception {
        return output(jvm(List.of(option), System.getProperty("java.class.path"), Starter.class, stateFile()));
    }

    @Test
    @Tag("process")
    void aFileTooLargeForTheHeapIsRefusedAndOneJustUnderTheLimitWorks() throws Exception {
        write(stateFile(), new byte[60 << 20]);
        assertThat(startWith("-Xmx64m")).contains("skills.json: The state file is larger than", "-Xmx1081m");
        write(
                stateFile(),
                IntStream.range(0, 155_000)
                        .mapToObj("\"%06d\":\"active\""::formatted)
                        .collect(Collectors.joining(",", "{\"skills\":{", "}}")));
        assertThat(startWith("-Xmx64m")).contains("155001 states");
    }

    @Test
    @Tag("process")
    void aStartWithNoStateFileLoadsNoJsonLibrary() throws Exception {
        assertThat(startWith("-verbose:class")).contains("0 states").doesNotContain("tools.jackson");
    }

    @Test
    void sharedChangesAreToldBeforeTenantsAndEachOnce() {
        Registry registry = open();
        List<String> heard = new ArrayList<>();
        registry.addListener(change -> heard.add(change.name() + " " + change.scope()));
        Registry other = open();
        other.setState("a", DISABLE, StateScope.tenant("t"));
        other.setState("a", ACTIVE, USER);
        other.setState("b", ACTIVE, USER);
        other.setState("b", ACTIVE, PROJECT);
        registry.reload();
        assertThat(heard).containsExactly("b project", "a user", "a tenant:t");
    }
}
