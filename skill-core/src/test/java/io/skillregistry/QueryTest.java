package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueryTest extends Fixture {

    @Test
    void partialNamesAreTriedInOrder() {
        skill(root().resolve("one"), "Mail Sorter", "D.");
        skill(root().resolve("commit"), "commit", "D.\nnamespace: git");
        skill(root().resolve("two"), "push", "D.\nnamespace: git");
        skill(root().resolve("three"), "push", "D.\nnamespace: hg");
        skill(root().resolve("four"), "two", "D.");
        Registry registry = open();
        Map.of(
                        "Mail Sorter",
                        "Mail Sorter",
                        "MAIL-sorter",
                        "Mail Sorter",
                        "one",
                        "Mail Sorter",
                        "Commit",
                        "git:commit",
                        "GIT:push",
                        "git:push",
                        "two",
                        "two",
                        "three",
                        "hg:push")
                .forEach((typed, fullName) -> assertThat(registry.findByPartialName(typed))
                        .as(typed)
                        .map(Skill::fullName)
                        .contains(fullName));
        assertThat(registry.get("commit")).isEmpty();
        assertThat(registry.findByPartialName("comm")).isEmpty();
        assertThatThrownBy(() -> registry.findByPartialName("push"))
                .isInstanceOfSatisfying(
                        AmbiguousSkillException.class,
                        e -> assertThat(e.candidates()).containsExactly("git:push", "hg:push"));
        assertThat(registry.filter(skill -> !skill.namespace().equals("hg"))
                        .require("push")
                        .fullName())
                .isEqualTo("git:push");
    }

    @Test
    void twoSkillsWithOneCommandNameAreAWarning() {
        skill(root().resolve("one"), "a / b", "D.");
        skill(root().resolve("two"), "A B", "D.");
        assertThat(warnings(open())).singleElement().asString().contains("/a-b");
        assertThatThrownBy(() -> open().findByPartialName("a-b")).isInstanceOf(AmbiguousSkillException.class);
    }

    @Test
    void anUnknownNameSuggestsNearOnes() {
        List.of("review", "preview", "release-notes", "pdf").forEach(this::skill);
        Map.of(
                        "reveiw",
                        List.of("review"),
                        "previews",
                        List.of("preview", "review"),
                        "notes",
                        List.of("release-notes"),
                        "zzz",
                        List.<String>of())
                .forEach((typed, near) -> assertThatThrownBy(() -> open().require(typed))
                        .isInstanceOfSatisfying(
                                SkillNotFoundException.class,
                                e -> assertThat(e.suggestions()).isEqualTo(near)));
    }

    @Test
    void theModelsViewIsLiveAndKnowsOnlyActiveSkills() {
        skill("shown");
        skill("hidden", "description: Bad: colon", "Body.");
        Registry registry = openActive();
        SkillView model = registry.forModel();
        assertThat(model.problems()).hasSize(1);
        registry.setEnabled("hidden", true, StateScope.USER);
        assertThat(List.of(
                        model.list(),
                        model.listEnabled(),
                        model.listActive(),
                        model.commands(),
                        model.search("body", 9)))
                .allSatisfy(list -> assertThat(names(list)).containsExactly("shown"));
        assertThat(model.count()).isOne();
        assertThat(model.isEnabled("hidden")).isFalse();
        assertThat(registry.isEnabled("hidden")).isTrue();
        assertThat(model.problems()).isEmpty();
        assertThat(model.filter(skill -> true).get("hidden")).isEmpty();
        assertThatThrownBy(() -> model.skillInvocationPrompt("hidden"))
                .isInstanceOf(SkillNotFoundException.class)
                .hasMessage("No skill is named 'hidden'.");
    }

    @Test
    void aFilterIsAskedAgainAtEachRead() {
        skill("a");
        Set<String> allowed = new HashSet<>();
        SkillView view = openActive().filter(skill -> allowed.contains(skill.name()));
        assertThat(view.promptSection()).isEmpty();
        allowed.add("a");
        assertThat(view.promptSection()).contains("- a:");
    }

    @Test
    void statesCycle() {
        assertThat(Stream.of(SkillState.values()).map(SkillState::next))
                .containsExactly(SkillState.ENABLE, SkillState.ACTIVE, SkillState.DISABLE);
    }

    @Test
    void theDefaultRegistryIsEmptyUntilInitialized() {
        skill("a");
        try {
            assertThat(DefaultRegistry.get().count()).isZero();
            assertThat(DefaultRegistry.getIfInitialized()).isEmpty();
            assertThat(DefaultRegistry.initialize(builder()))
                    .isSameAs(DefaultRegistry.get())
                    .extracting(Registry::count)
                    .isEqualTo(1);
            Registry other = open();
            DefaultRegistry.set(other);
            assertThat(DefaultRegistry.getIfInitialized()).containsSame(other);
        } finally {
            DefaultRegistry.reset();
        }
        assertThat(DefaultRegistry.getIfInitialized()).isEmpty();
    }
}
