package io.skillregistry.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import io.skillregistry.shell.Programs;
import io.skillregistry.shell.SkillShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("process")
class StagedScriptsTest {

    @Test
    void eachTenantRunsTheScriptOfItsOwnVersion(@TempDir Path dir) throws IOException {
        SkillRepository repository =
                SkillRepository.builder().directory(dir.resolve("repository")).build();
        try (SkillShell shell = SkillShell.builder()
                        .sandbox(Programs.bubblewrap())
                        .skills(List.of("pdf"))
                        .directory(dir.resolve("shell"))
                        .build();
                Registry registry = Registry.builder()
                        .inMemory()
                        .addSource(repository.source())
                        .build()) {
            Path folder = Files.createDirectories(dir.resolve("pdf"));
            Files.writeString(folder.resolve("SKILL.md"), "---\ndescription: Reads.\n---\nRun it.");
            for (String word : List.of("released", "staged")) {
                Files.writeString(folder.resolve("run.sh"), "echo " + word);
                repository.publish(folder);
            }
            repository.release("pdf", 1);
            repository.stage("pdf", 2, Stage.tenants("acme"));
            SkillAgent agent = SkillAgent.builder(registry).shell(shell).build();

            assertThat(run(agent, "acme")).contains("staged");
            assertThat(run(agent, "globex")).contains("released");
            repository.unstage("pdf");
            assertThat(run(agent, "acme")).contains("released");
        }
    }

    private static String run(SkillAgent agent, String tenant) {
        try (Turn turn = agent.turn(tenant, List.of()).conversation("1").load("pdf", "")) {
            turn.prepare(List.of(Message.of(Message.Role.USER, "Go")));
            return turn.call("Bash", "{\"command\": \"sh /skills/pdf/run.sh\"}").text();
        }
    }
}
