package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A skill from elsewhere earns nothing by the application's own names. */
class GrantsTest extends Fixture {
    private RegistryBuilder withOwnSkills() {
        return builder()
                .defaults(SkillState.ACTIVE, "billing:*", "refunds")
                .addSource(SkillSource.of(
                        SkillScope.BUNDLED,
                        Map.of(
                                "refunds/SKILL.md",
                                text("refunds", "Is ours."),
                                "pay/SKILL.md",
                                text("billing:pay", "Is ours."))));
    }

    private void plugin(String name, String keys) {
        write(
                dir.resolve("project/.san/plugins/" + name + "/skills/extra/SKILL.md"),
                "---\nname: extra\ndescription: Is theirs.\n" + keys + "\n---\nBody.");
    }

    @Test
    void anOverrideFromTheHomeFolderWinsButEarnsNothingUntilItsRootIsTrusted() {
        skill(dir.resolve("home/.claude/skills/refunds"), "refunds", "Is theirs.");
        Registry registry = open(withOwnSkills());
        assertThat(registry.require("refunds").description()).isEqualTo("Is theirs.");
        assertThat(names(registry.listActive())).containsExactly("billing:pay");
        assertThat(registry.require("refunds").isGrantedBy("refunds")).isFalse();
        assertThat(registry.require("refunds").isGrantedBy("*")).isTrue();
        assertThat(warnings(registry)).singleElement().asString().contains("gets no tool", "skills.trusted-roots");

        Registry trusting = open(withOwnSkills().trustRoots(dir.resolve("home/.claude/skills")));
        assertThat(names(trusting.listActive())).containsExactly("billing:pay", "refunds");
        assertThat(warnings(trusting)).isEmpty();
    }

    @Test
    void neitherAPluginNorASourceJoinsAnOwnNamespace() {
        plugin("billing", "");
        Registry registry = open(withOwnSkills()
                .addSource(SkillSource.of(SkillScope.PROJECT, Map.of("a/SKILL.md", text("billing:a", "Is theirs.")))));
        assertThat(names(registry.listActive())).containsExactly("billing:pay", "refunds");
        assertThat(warnings(registry)).hasSize(2);
    }

    @Test
    void aPluginsNamespaceKeyEarnsNothingInAnyScopeButItsOwnNameDoes() {
        plugin("vendor", "namespace: billing");
        plugin("office", "");
        Registry registry = open(builder()
                .defaults(SkillState.ACTIVE, "billing:*", "office:*")
                .addSource(SkillSource.of(
                        SkillScope.PROJECT,
                        Map.of(
                                ".claude-plugin/plugin.json",
                                "{\"name\": \"kit\"}",
                                "skills/a/SKILL.md",
                                text("a\nnamespace: billing", "Is theirs."),
                                "skills/b/SKILL.md",
                                text("billing:b", "Has the prefix in its name.")))));
        assertThat(names(registry.list())).containsExactly("billing:a", "billing:b", "billing:extra", "office:extra");
        assertThat(names(registry.listActive())).containsExactly("office:extra");
    }

    @Test
    void aToolIsNotTiedToAnOverride() {
        skill(dir.resolve("home/.claude/skills/refunds"), "refunds", "Is theirs.");
        for (boolean trusted : List.of(false, true)) {
            Registry registry = open(trusted ? withOwnSkills().trustRoots(dir.resolve("home")) : withOwnSkills());
            try (Turn turn = SkillAgent.builder(registry)
                    .tie("refunds", new Tool("refund", "Refunds.", "{}"))
                    .build()
                    .turn()) {
                turn.load("refunds", "");
                assertThat(turn.skillInForce("refunds").isPresent()).isEqualTo(trusted);
            }
        }
    }

    @Test
    void aProjectFolderAndASourceThatComesFirstKeepTheirGrants() {
        skill("refunds");
        SkillSource files =
                SkillSource.of(SkillScope.PROJECT, Map.of("pay/SKILL.md", text("billing:pay", "Is released.")));
        Registry registry = open(withOwnSkills().addSource(new ForwardingSource(files) {
            @Override
            public Precedence precedence() {
                return Precedence.FIRST;
            }
        }));
        assertThat(registry.listActive())
                .extracting(Skill::description)
                .containsExactly("Is released.", "Does refunds.");
    }
}
