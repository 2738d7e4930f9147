package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    void statesPatternsAndCallsKeepApplying(String old, String now) {
        Registry byPattern = open(builder().defaults(ACTIVE, old));
        assertThat(names(byPattern.listActive())).containsExactly(now);
        assertThat(warnings(byPattern)).isEmpty();
        assertThat(byPattern.explain(now).pattern()).isEqualTo(old);
        assertThat(byPattern.get(old).orElseThrow().formerNames()).containsExactly(old);
        assertThat(byPattern.skillInvocationPrompt(old)).contains("name=\"" + now + "\"");

        write(stateFile(), "{\"skills\": {\"" + old + "\": \"disable\"}}");
        Registry registry = openActive();
        assertThat(registry.isEnabled(now)).isFalse();
        assertThat(registry.forModel().get(old)).isEmpty();
        assertThat(registry.setState(now, ACTIVE, StateScope.tenant("t")).state())
                .isEqualTo(DISABLE);

        List<StateChange> changes = new ArrayList<>();
        registry.setStateChangeObserver(changes::add);
        assertThat(registry.setState(now, ENABLE, PROJECT).state()).isEqualTo(ENABLE);
        assertThat(registry.statesAt(PROJECT)).isEqualTo(Map.of(old, ENABLE));
        assertThat(changes)
                .singleElement()
                .extracting(StateChange::name, StateChange::previous)
                .containsExactly(now, DISABLE);
        assertThat(registry.clearState(now, PROJECT).state()).isEqualTo(ACTIVE);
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

    @ParameterizedTest
    @CsvSource({"office:*, folder", "folder:*, office"})
    void aProtectedSkillIsProtectedUnderBothNames(String pattern, String taken) {
        skill(dir.resolve("tenants/t/b"), "b", "Mine.\nnamespace: " + taken);
        SkillView tenant = open(builder()
                        .addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}"))
                        .protectFromTenants(pattern))
                .forTenant("t");
        assertThat(tenant.require(taken + ":b").scope()).isEqualTo(SkillScope.PROJECT_PLUGIN);
    }
}
