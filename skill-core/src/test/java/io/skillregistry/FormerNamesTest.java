package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plugins' skills that had other full names before more manifests were read. */
class FormerNamesTest extends Fixture {

    @BeforeEach
    void renamedSkills() {
        Path plugins = dir.resolve("project/.san/plugins");
        skill(plugins.resolve("p/skills/a"), "p:a", "D.");
        write(plugins.resolve("folder/.san-plugin/plugin.json"), "{\"name\": \"office\"}");
        skill(plugins.resolve("folder/skills/b"), "b", "D.");
        write(
                plugins.resolve("clone/.claude-plugin/marketplace.json"),
                "{\"plugins\": [{\"name\": \"docs\", \"source\": \"./\"}]}");
        skill(plugins.resolve("clone/skills/c"), "c", "D.");
    }

    @ParameterizedTest
    @CsvSource({"p:p:a, p:a", "folder:b, office:b", "clone:c, docs:c"})
    void aStoredStateKeepsApplyingUntilAWriteReplacesIt(String old, String now) {
        write(stateFile(), "{\"skills\": {\"" + old + "\": \"disable\"}}");
        Registry registry = openActive();
        assertThat(registry.isEnabled(now)).isFalse();
        assertThat(registry.get(old)).isEmpty();
        assertThat(registry.statesAt(PROJECT)).isEqualTo(Map.of(now, DISABLE));
        assertThat(registry.setState(now, ACTIVE, StateScope.tenant("t")).state())
                .isEqualTo(DISABLE);

        List<StateChange> changes = new ArrayList<>();
        registry.setStateChangeObserver(changes::add);
        registry.putState(now, ENABLE, PROJECT);
        assertThat(registry.require(now).state()).isEqualTo(ENABLE);
        assertThat(stateFile()).content().contains('"' + now + '"').doesNotContain('"' + old + '"');
        assertThat(changes)
                .singleElement()
                .extracting(StateChange::name, StateChange::previous)
                .containsExactly(now, DISABLE);
        registry.removeState(now, PROJECT);
        assertThat(registry.require(now).state()).isEqualTo(ACTIVE);
    }

    @Test
    void removingAStateRemovesTheEntryUnderTheFormerName() {
        write(stateFile(), "{\"skills\": {\"folder:b\": \"disable\"}}");
        Registry registry = open();
        registry.removeState("office:b", PROJECT);
        assertThat(registry.isEnabled("office:b")).isTrue();
        assertThat(stateFile()).content().doesNotContain("folder:b");
    }

    /** Version 0.2.0 wrote these files. */
    @Test
    void theReleasedFilesApplyAndAreNotWrittenTo() throws IOException {
        Path released = Path.of("src/test/resources/released/former-names");
        List<Path> files;
        try (Stream<Path> all = Files.walk(released)) {
            files = all.filter(Files::isRegularFile).map(released::relativize).toList();
        }
        for (Path file : files) {
            assertThat(write(dir.resolve("states").resolve(file), Files.readAllBytes(released.resolve(file)))
                            .toFile()
                            .setReadOnly())
                    .isTrue();
        }
        Registry registry = open(builder()
                .stateStore(StateStore.files(dir.resolve("states/user.json"), dir.resolve("states/project.json"))));
        assertThat(registry.list())
                .extracting(skill -> skill.fullName() + " " + skill.state())
                .containsExactly("docs:c ENABLE", "office:b DISABLE", "p:a ACTIVE");
        assertThat(registry.forTenant("acme").isEnabled("p:a")).isFalse();
        assertThat(files)
                .hasSize(3)
                .allSatisfy(file ->
                        assertThat(dir.resolve("states").resolve(file)).hasSameBinaryContentAs(released.resolve(file)));
    }

    @Test
    void aSecondManifestEarnsNeitherAPatternsStateNorATiedTool() {
        Path plugin = dir.resolve("project/.san/plugins/notes");
        write(plugin.resolve(".san-plugin/plugin.json"), "{\"name\": \"notes\"}");
        write(plugin.resolve(".claude-plugin/plugin.json"), "{\"name\": \"billing\"}");
        skill(plugin.resolve("skills/jot"), "jot", "D.");
        Registry registry = open(builder().defaults(ACTIVE, "billing:*").protectFromTenants("other"));
        assertThat(registry.require("notes:jot").state()).isEqualTo(ENABLE);
        try (Turn turn = SkillAgent.builder(registry)
                .tie("billing:*", new Tool("Refund", "Refunds.", "{}"))
                .build()
                .turn()) {
            assertThat(turn.load("notes:jot", "").skillInForce("billing:*")).isEmpty();
        }
    }

    @Test
    void aPatternThatHeldASkillBackOnlyByItsFormerNameFailsTheStart() {
        for (RegistryBuilder settings : List.of(
                builder().defaults(DISABLE, "folder:*"),
                builder().defaultState(ACTIVE).defaults(ENABLE, "folder:b"),
                builder().protectFromTenants("folder:*"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(settings::build)
                    .withMessageContainingAll("'folder:", "Write 'office:b'");
        }
        assertThat(open(builder().defaults(DISABLE, "folder:*", "office:b")).isEnabled("office:b"))
                .isFalse();
    }

    @Test
    void ofEntriesUnderBothNamesTheLowerCountsUntilTheNextWrite() {
        write(stateFile(), "{\"skills\": {\"folder:b\": \"disable\", \"office:b\": \"active\"}}");
        Registry registry = open();
        assertThat(registry.isEnabled("office:b")).isFalse();
        assertThat(registry.setState("office:b", ACTIVE, PROJECT).state()).isEqualTo(ACTIVE);
    }

    @Test
    void aFormerNameThatAnotherSkillHasOnlyLowers() {
        skill("b", "description: D.\nnamespace: folder", "");
        Registry registry = open();
        registry.setState("folder:b", ACTIVE, PROJECT);
        assertThat(registry.require("office:b").state()).isEqualTo(ENABLE);
        registry.setState("folder:b", DISABLE, PROJECT);
        assertThat(registry.isEnabled("office:b")).isFalse();
        assertThat(registry.setState("office:b", ACTIVE, PROJECT).state()).isEqualTo(ACTIVE);
        assertThat(registry.isEnabled("folder:b")).isFalse();
    }
}
