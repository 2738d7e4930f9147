package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is off stays off. */
class OffSwitchesTest extends Fixture {
    @ParameterizedTest
    @CsvSource({
        "payback, ''",
        "payback, 'name: Refunds'",
        "refunds, 'name: Refunds'",
        "payback, 'name: returns'",
        "refunds, 'name: returns'",
        "payback, 'namespace: billing'"
    })
    void offFollowsASkillThroughAChangeOfNameUntilItIsSwitchedOn(String folder, String nameLine) {
        Path file = skill(root().resolve(folder), "refunds", "Refunds.").resolve("SKILL.md");
        write(root().resolve("other/SKILL.md"), "---\ndescription: Never had a name.\n---\nBody.");
        Registry registry = openActive();
        List<StateChange> changes = new ArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {
                changes.add(change);
            }
        });
        registry.setState("refunds", SkillState.DISABLE, StateScope.PROJECT);
        assertThat(registry.statesAt(StateScope.PROJECT)).containsOnlyKeys("refunds");

        write(file, "---\n" + nameLine + "\ndescription: Refunds.\n---\nBody.");
        registry.reload();
        assertThat(names(registry.listEnabled())).containsExactly("other");
        assertThat(names(openActive().listEnabled())).containsExactly("other");

        registry.setState(folder, SkillState.ACTIVE, StateScope.PROJECT);
        assertThat(registry.listActive()).hasSize(2);
        assertThat(changes).extracting(StateChange::current).containsExactly(SkillState.DISABLE, SkillState.ACTIVE);
    }

    @ParameterizedTest
    @CsvSource({"refunds, 'name: refunds'", "payback, 'name: refunds'", "payback, ''", "refunds, 'namespace: bills'"})
    void offFollowsASkillThatLosesItsNamespaceOverARestart(String folder, String keys) {
        Path file = write(root().resolve(folder + "/SKILL.md"), text("refunds\nnamespace: billing", "Refunds."));
        openActive().setState("billing:refunds", SkillState.DISABLE, StateScope.PROJECT);
        write(file, "---\n" + keys + "\ndescription: Refunds.\n---\nBody.");
        assertThat(openActive().list()).extracting(Skill::state).containsExactly(SkillState.DISABLE);
    }

    @Test
    void offFollowsANameWhoseAccentIsSavedInAnotherForm() {
        write(stateFile(), "{\"skills\": {\"caf\u00e9\": \"disable\"}}");
        skill(root().resolve("menu"), "cafe\u0301", "Lists the drinks.");

        assertThat(openActive().list()).extracting(Skill::state).containsExactly(SkillState.DISABLE);
    }

    @Test
    void offFollowsASkillWhosePluginLosesItsName() {
        Path manifest =
                write(dir.resolve("project/.san/plugins/kit/.claude-plugin/plugin.json"), "{\"name\": \"office\"}");
        skill(dir.resolve("project/.san/plugins/kit/skills/mail"), "mail", "Sorts mail.");
        Registry registry = openActive();
        registry.setState("office:mail", SkillState.DISABLE, StateScope.PROJECT);
        write(manifest, "{}");
        registry.reload();
        assertThat(registry.require("kit:mail").state()).isEqualTo(SkillState.DISABLE);
    }

    @Test
    void offDoesNotSpreadToAFolderOfTheSameNameInAnotherNamespace() {
        write(dir.resolve("home/.san/skills/commit/SKILL.md"), text("commit\nnamespace: git", "Is off."));
        write(root().resolve("commit/SKILL.md"), "---\ndescription: Never had a name.\n---\nBody.");
        write(root().resolve("svn/commit/SKILL.md"), text("commit\nnamespace: svn", "Stays on."));
        openActive().setState("git:commit", SkillState.DISABLE, StateScope.PROJECT);
        assertThat(names(openActive().listEnabled())).containsExactly("commit", "svn:commit");
    }

    @Test
    void theOffOfASkillThatIsGoneDoesNotSpreadToAGroupWithItsOwnNamespace() {
        write(root().resolve("svn/commit/SKILL.md"), text("commit\nnamespace: svn", "Stays on."));
        write(stateFile(), """
        {"skills": {"git:commit": "disable", "git:commit in /commit/": "disable"}}""");

        assertThat(names(openActive().listEnabled())).containsExactly("svn:commit");
    }

    @Test
    void anEntryForAPlainNameDoesNotReachThatNameInANamespace() {
        skill("commit", "namespace: git\ndescription: Stays on.", "Body.");
        write(dir.resolve("home/.san/skills.json"), "{\"skills\": {\"commit\": \"disable\"}}");

        assertThat(names(openActive().listEnabled())).containsExactly("git:commit");
    }

    @Test
    void whatSanTurnsOffIsFollowedAndWhatItTurnsOnAgainIsNot() throws IOException {
        Path file = skill(root().resolve("payback"), "refunds", "Refunds.").resolve("SKILL.md");
        write(stateFile(), "{\"skills\": {\"refunds\": \"disable\"}}");
        openActive().close();
        write(file, "---\ndescription: Refunds.\n---\nBody.");
        assertThat(openActive().listEnabled()).isEmpty();
        write(
                stateFile(),
                Files.readString(stateFile()).replace("\"refunds\": \"disable\"", "\"refunds\": \"enable\""));
        assertThat(names(openActive().listEnabled())).containsExactly("payback");
        assertThat(stateFile()).content().doesNotContain("payback");
    }

    @Test
    void whatAPatternOrASettingsFileTurnsOffIsFollowedOverARestart() {
        write(dir.resolve("project/.claude/settings.json"), "{\"skillOverrides\": {\"deploy\": \"off\"}}");
        List<Path> folders = List.of(
                skill(root().resolve("payback"), "refunds", "Refunds."),
                skill(root().resolve("ship"), "deploy", "Ships."));
        open(builder().defaults(SkillState.DISABLE, "refunds")).close();
        folders.forEach(folder -> write(folder.resolve("SKILL.md"), "---\ndescription: Lost its name.\n---\nBody."));
        assertThat(open(builder().defaults(SkillState.DISABLE, "refunds")).listEnabled())
                .isEmpty();
        assertThat(names(open().listEnabled())).containsExactly("payback");
    }

    @Test
    void offFollowsAnOverrideThatIsRenamedButNotANeighbourInAnotherCase() {
        skill(dir.resolve("home/.san/skills/refunds"), "refunds", "Is overridden.");
        skill(root().resolve("refunds"), "Refunds", "Was refunds.");
        skill(root().resolve("lower"), "pdf", "Is off.");
        skill(root().resolve("upper"), "PDF", "Is another.");
        write(stateFile(), "{\"skills\": {\"refunds\": \"disable\", \"pdf\": \"disable\"}}");
        assertThat(names(open().listEnabled())).containsExactly("PDF");
    }

    @Test
    void aTenantsOffAndAPatternFollowToo() {
        Path file = skill(root().resolve("payback"), "refunds", "Refunds.").resolve("SKILL.md");
        skill(root().resolve("bills"), "Bills", "Pays.");
        openActive().setState("refunds", SkillState.DISABLE, StateScope.tenant("acme"));
        write(file, "---\ndescription: Refunds.\n---\nBody.");
        Registry registry = open(builder().defaults(SkillState.DISABLE, "bills"));
        assertThat(names(registry.listEnabled())).containsExactly("payback");
        assertThat(registry.forTenant("acme").listEnabled()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "project/.san/skills.json",
                "home/.san/skills.json",
                "project/.claude/settings.json",
                "home/.san/settings.json"
            })
    void anEmptiedFileFailsTheStartUntilItIsDeleted(String path) throws IOException {
        for (String content : List.of("", " \n")) {
            write(dir.resolve(path), content);
            assertThatThrownBy(this::open)
                    .isInstanceOf(StateStoreException.class)
                    .hasMessageContainingAll(path, "Restore it, or delete it");
        }
        Files.delete(dir.resolve(path));
        assertThat(open().problems()).isEmpty();
    }

    @Test
    void anEmptiedTenantsFileFailsThatTenantAlone() throws IOException {
        skill("a");
        open().setState("a", SkillState.DISABLE, StateScope.tenant("acme"));
        write(tenantFile(), "");
        Registry registry = open();
        assertThatThrownBy(() -> registry.forTenant("acme").list()).hasMessageContaining("is empty");
        assertThat(registry.forTenant("other").list()).hasSize(1);
    }

    @Test
    void skillOverridesHoldSkillsBackAlsoWhileTheFileIsDamaged() {
        Stream.of("deploy", "manual", "plain").forEach(this::skill);
        String settings =
                "{\"skillOverrides\": {\"deploy\": \"off\", \"manual\": \"user-invocable-only\", \"plain\": \"on\"}}";
        Path file = write(dir.resolve("project/.claude/settings.json"), settings);
        Registry registry = openActive();
        registry.setState("deploy", SkillState.ACTIVE, StateScope.tenant("acme"));
        write(file, settings.substring(1));
        for (SkillView view : List.of(registry, registry.forTenant("acme"), openActive())) {
            assertThat(view.list())
                    .extracting(Skill::state)
                    .containsExactly(SkillState.DISABLE, SkillState.ENABLE, SkillState.ACTIVE);
        }
        write(file, "{}");
        registry.reload();
        assertThat(registry.listActive()).hasSize(3);
    }
}
