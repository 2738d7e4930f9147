package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import org.junit.jupiter.api.Test;

/** A replica may learn of a withdrawal only together with the purge that followed it. */
class LatePurgeTest extends RepositoryFixture {

    @Test
    void thePurgedSkillGoesAtTheFirstReload() {
        start();
        repository.publish(zip(
                "kit/.claude-plugin/plugin.json",
                "{\"name\": \"kit\", \"skills\": [\"./.claude/skills\"]}",
                "kit/.claude/skills/lead/SKILL.md",
                text("lead", "Lead.")));
        repository.publish(skill("pdf", "Read."));
        repository.release("lead", 1);
        repository.release("pdf", 1);
        try (Registry other = Registry.builder()
                .inMemory()
                .addSource(settings.build().source())
                .build()) {
            repository.withdraw("lead");
            repository.purge("lead", 1);
            other.reload();

            assertThat(other.problems()).isEmpty();
            assertThat(other.list()).extracting(Skill::fullName).containsExactly("pdf");
        }
    }
}
