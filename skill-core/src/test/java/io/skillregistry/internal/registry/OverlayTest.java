package io.skillregistry.internal.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OverlayTest {

    private static Map<String, String> skills(String text, String... names) {
        return Stream.of(names)
                .collect(Collectors.toMap(
                        name -> name + "/SKILL.md",
                        name -> "---\ndescription: " + text + " " + name + "\n---\n" + text));
    }

    private static Registry registry(SkillState state, int budget) {
        return Registry.builder()
                .inMemory()
                .defaultState(state)
                .promptBudget(budget)
                .addSource(SkillSource.of(
                        SkillScope.PROJECT,
                        skills("released words that fill the list up ".repeat(3), "b", "d", "f", "h")))
                .build();
    }

    @Test
    void aTrialIsActiveToItselfAlone() {
        try (Registry registry = registry(SkillState.ENABLE, 8000)) {
            SkillView trial = Trial.activate(
                    Trial.with(registry, SkillSource.of(SkillScope.PROJECT, skills("pending", "a", "d", "z"))), "f");

            assertThat(trial.list()).extracting(Skill::fullName).containsExactly("a", "b", "d", "f", "h", "z");
            assertThat(trial.listActive()).extracting(Skill::fullName).containsExactly("a", "d", "f", "z");
            assertThat(trial.require("D").instructions()).isEqualTo("pending");
            assertThat(trial.forModel().promptSection())
                    .contains("d: pending d", "f: released")
                    .doesNotContain("- b");
            assertThat(registry.listActive()).isEmpty();
            assertThat(registry.require("d").instructions()).startsWith("released");
        }
    }

    @Test
    void aBaselineLacksTheSkill() {
        try (Registry registry = registry(SkillState.ACTIVE, 8000)) {
            SkillView baseline = Trial.without(Trial.without(registry, "b"), "h");

            assertThat(baseline.commands()).extracting(Skill::fullName).containsExactly("d", "f");
            assertThat(baseline.count()).isEqualTo(2);
            assertThat(baseline.findByPartialName("B")).isEmpty();
            assertThat(baseline.search("released", 9))
                    .extracting(Skill::fullName)
                    .containsExactlyInAnyOrder("d", "f");
        }
    }

    @Test
    void aTrialIsRankedByItsOwnText() {
        try (Registry registry = registry(SkillState.ACTIVE, 400)) {
            SkillView trial = Trial.with(registry, SkillSource.of(SkillScope.PROJECT, skills("giraffes", "h")));

            assertThat(trial.search("giraffe", 9)).extracting(Skill::fullName).containsExactly("h");
            assertThat(trial.search("released", 9)).extracting(Skill::fullName).doesNotContain("h");
            assertThat(trial.listing("giraffe").described()).startsWith("h");
            assertThat(registry.search("giraffe", 9)).isEmpty();
        }
    }

    @Test
    void aTenantsTurnRunsWithinItsTrial() {
        try (Registry registry = registry(SkillState.ENABLE, 8000)) {
            SkillView trial =
                    Trial.with(registry.forTenant("acme"), SkillSource.of(SkillScope.PROJECT, skills("pending", "a")));
            SkillAgent agent = SkillAgent.builder(registry).build();

            try (Turn turn = agent.turn("acme", List.of(trial)).conversation("1");
                    Turn other = agent.turn("globex", List.of(trial))) {
                assertThat(turn.call("Skill", "{\"skill\": \"a\"}").text()).contains("pending");
                assertThat(other.skills().get("a")).isEmpty();
            }
        }
    }
}
