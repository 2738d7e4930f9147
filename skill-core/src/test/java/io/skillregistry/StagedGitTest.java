package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StagedGitTest extends GitFixture {

    @Test
    void aStagedCommitOfAPluginKeepsItsScopeAndGrantsAndBringsItsOwnSharedFiles() throws Exception {
        write(repo.resolve("kit/.claude-plugin/plugin.json"), "{\"name\": \"kit\"}");
        write(repo.resolve("kit/shared/helpers.py"), "old");
        skill(repo.resolve("kit/skills/plan"), "plan", "Plans.");
        commit();
        SkillRepository repository =
                SkillRepository.builder().directory(dir.resolve("repository")).build();
        Registry registry = open(builder()
                .defaults(SkillState.ACTIVE, "kit:*")
                .addSource(
                        remote().scope(SkillScope.USER_PLUGIN).review("vendor").build())
                .addSource(repository.source()));
        repository.release("kit:plan", 1);
        write(repo.resolve("kit/shared/helpers.py"), "new");
        commit();
        registry.reload();

        repository.stage("kit:plan", 2, Stage.tenants("acme"));

        Map.of("acme", "new", "globex", "old").forEach((tenant, text) -> {
            Skill skill = registry.forTenant(tenant).require("kit:plan");
            assertThat(skill).returns(SkillScope.USER_PLUGIN, Skill::scope).returns(SkillState.ACTIVE, Skill::state);
            assertThat(skill.directory().orElseThrow().resolve("../../shared/helpers.py"))
                    .hasContent(text);
        });
    }
}
