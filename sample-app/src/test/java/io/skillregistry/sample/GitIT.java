package io.skillregistry.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class GitIT {

    @TempDir
    Path dir;

    @Test
    void itShowsARepositoryAndTheActuatorsReloadFetchesAtOnce() throws Exception {
        Path repo = dir.resolve("repo");
        try (Git git = Git.init().setDirectory(repo.toFile()).call()) {
            String first = commit(git, repo.resolve("pdf"));
            try (RunningApp app =
                    new RunningApp(dir, "--git=" + repo.toUri(), "--management.endpoint.skills.access=unrestricted")) {
                assertThat(app.get("/api/skills")).hasSize(1);
                assertThat(app.get("/actuator/health").toString()).contains(first, "lastFetch");

                String second = commit(git, repo.resolve("mail"));
                app.post("/actuator/skills", "{}");
                assertThat(app.get("/actuator/skills").toString()).contains("mail", second, "lastFetch");

                FileSystemUtils.deleteRecursively(repo);
                app.post("/actuator/skills", "{}");
                assertThat(app.get("/actuator/health").toString()).contains(second, "age", "lastFailure");
                assertThat(app.get("/actuator/skills").toString()).contains("mail", "lastFailure");
            }
        }
    }

    private static String commit(Git git, Path skill) throws Exception {
        Files.writeString(
                Files.createDirectories(skill).resolve("SKILL.md"), "---\ndescription: Does it.\n---\nBody.\n");
        git.add().addFilepattern(".").call();
        return git.commit().setMessage("Add a skill").setSign(false).call().name();
    }
}
