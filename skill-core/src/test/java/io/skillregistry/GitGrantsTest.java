package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.publish.SkillRepository;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reading a commit, to filter or to review it, leaves the application's own names as they are. */
class GitGrantsTest extends GitFixture {

    @Test
    void aCommitUnderReviewInTheBundledScopeEarnsAnOverrideNothing() throws Exception {
        commit("pdf", "First.");
        skill(dir.resolve("home/.claude/skills/refunds"), "refunds", "Is theirs.");
        source = remote().scope(SkillScope.BUNDLED).review("vendor").build();
        Registry registry = open(builder()
                .addSource(SkillSource.of(SkillScope.BUNDLED, Map.of("refunds/SKILL.md", text("refunds", "Is ours."))))
                .addSource(source)
                .addSource(SkillRepository.builder()
                        .directory(dir.resolve("repository"))
                        .build()
                        .source()));
        commit("pdf", "Next.");
        source.refresh();

        assertThat(registry.require("refunds").description()).isEqualTo("Is theirs.");
        assertThat(registry.require("refunds").isGrantedBy("refunds")).isFalse();
    }
}
