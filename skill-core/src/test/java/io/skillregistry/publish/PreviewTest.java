package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.check.SkillCheck;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PreviewTest extends RepositoryFixture {

    @Test
    void aPreviewHasTheStateTheToolsAndTheFaultsThatItsReleaseHas() {
        registrySettings.addSource(SkillSource.of(
                SkillScope.BUNDLED,
                Map.of("a/SKILL.md", "---\nname: pay\nnamespace: billing\ndescription: Pays.\n---\nPay.")));
        start();
        SkillAgent agent = SkillAgent.builder(registry)
                .tie("pdf", new Tool("print", "Prints.", "{}"))
                .tie("billing:*", new Tool("refund", "Refunds.", "{}"))
                .build();
        registry.putState("pdf", SkillState.ENABLE, StateScope.PROJECT);
        repository.publish(skill("pdf", "See [this](gone.md)."));
        repository.forTenant("acme").publish(skill("pdf", "Own"));
        repository.publish(zip("b/SKILL.md", "---\nname: join\nnamespace: billing\ndescription: Joins.\n---\nJoin."));

        Skill pdf = repository.preview("pdf", 1);
        assertThat(pdf.state()).isEqualTo(SkillState.ENABLE);
        assertThat(SkillAgent.toolsGranted(registry, pdf)).containsExactly("print");
        assertThat(SkillCheck.of(registry, pdf).problems())
                .singleElement()
                .asString()
                .contains("gone.md");
        assertThat(SkillAgent.toolsGranted(
                        registry, repository.forTenant("acme").preview("pdf", 1)))
                .isEmpty();
        assertThat(SkillAgent.toolsGranted(registry, repository.preview("billing:join", 1)))
                .isEmpty();
        assertThat(registry.list()).extracting(Skill::fullName).containsExactly("billing:pay");
        // The registry does not keep an agent alive.
        agent.turn().close();
    }
}
