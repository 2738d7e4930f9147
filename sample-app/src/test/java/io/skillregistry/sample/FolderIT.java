package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The app, pointed at someone's repository. */
class FolderIT {

    @TempDir
    Path dir;

    private void skill(String folder, String body) throws IOException {
        Files.writeString(
                Files.createDirectories(dir.resolve(folder)).resolve("SKILL.md"), "---\ndescription: D.\n---\n" + body);
    }

    @Test
    void skillsInTheFoldersOfCodingAgentsAreShown() throws Exception {
        skill("a, b/.claude/skills/one", "Body.");
        skill("a, b/.github/skills/two", "Body.");
        try (RunningApp app = new RunningApp(dir, "--folder=" + dir.resolve("a, b"))) {
            assertThat(app.get("/api/skills")
                            .valueStream()
                            .map(skill -> skill.get("name").asString()))
                    .containsExactly("one", "two");
            assertThat(app.get("/api/status").get("problems").asInt()).isZero();
        }
    }

    @Test
    void theCheckRunsFromTheJarAndFailsOnADeadLink() throws Exception {
        skill("one", "See [this](gone.md).");
        Process check = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        RunningApp.JAR.toString(),
                        "-Dloader.main=io.skillregistry.check.SkillCheck",
                        "org.springframework.boot.loader.launch.PropertiesLauncher",
                        dir.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(check.getInputStream().readAllBytes(), UTF_8)).contains("SKILL.md:4: 'gone.md'");
        assertThat(check.waitFor()).isOne();
    }
}
