package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.publish.SkillRepository;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An uploaded skill finds in the sandbox what lay around it in its repository. */
@Tag("process")
class UploadedScriptsTest extends ShellFixture {

    @Test
    void itHasItsPluginsHelpersAndTheFilesOfAnInnerSkill() throws IOException {
        write("kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}");
        write("kit/shared/helpers.sh", "echo helped");
        write("kit/skills/lead/SKILL.md", skillText("lead") + "Read collect/fields.md.");
        write(
                "kit/skills/lead/scripts/hello.sh",
                "#!/bin/sh\nhere=$(dirname $0)\n. $here/../../../shared/helpers.sh\ncat $here/../collect/fields.md");
        write("kit/skills/lead/collect/SKILL.md", skillText("collect"));
        write("kit/skills/lead/collect/fields.md", "Fields");
        SkillRepository repository = SkillRepository.builder()
                .directory(temp.resolve("repository"))
                .review(false)
                .build();
        Registry registry = registry(builder -> builder.addSource(repository.source()));
        repository.publish(temp.resolve("kit"));

        Skill lead = registry.require("kit:lead");
        assertThat(lead.fullName()).isEqualTo("lead");
        assertThat(session(builder -> builder)
                        .run(List.of(lead), registry.list(), "$(find /skills -name hello.sh | head -1)")
                        .output())
                .isEqualTo("helped\nFields");
    }
}
