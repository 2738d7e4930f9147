package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

    @Test
    void whatIsReadBetweenThePurgeAndItsSweepLeavesTheReplicaToo() {
        start();
        SkillSource evaluated =
                repository.publish(skill("pdf", "Holds a key.")).get(0).source();
        String path = "v1-pdf/pdf/SKILL.md";
        List<Optional<Throwable>> reads = new ArrayList<>();
        repository.addListener(
                (version, remote) -> reads.add(Optional.ofNullable(catchThrowable(() -> evaluated.open(path)))));

        repository.purge("pdf", 1);
        registry.reload();

        assertThat(reads).containsExactly(Optional.empty());
        assertThatIOException().isThrownBy(() -> evaluated.open(path));
    }
}
