package io.skillregistry.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.check.SkillCheck;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.annotation.DirtiesContext;

@SkillsTest(
        properties = {
            "skills.defaults.active=from-git,typo",
            "skills.sources.git.team.uri=${remote}",
            "skills.sources.git.team.review=true",
            "skills.sources.git.team.cache-dir=target/slice-git-cache"
        })
@DirtiesContext
class SkillsSliceGitTest {

    @TempDir
    static Path remote;

    @BeforeAll
    static void commit() throws Exception {
        Files.writeString(
                Files.createDirectory(remote.resolve("from-git")).resolve("SKILL.md"),
                "---\nname: from-git\ndescription: Greets a customer. Use it when a chat starts.\n---\nSay hello.");
        try (Git git = Git.init().setDirectory(remote.toFile()).call()) {
            git.add().addFilepattern(".").call();
            git.commit().setMessage("Add").setSign(false).call();
        }
        System.setProperty("remote", remote.toUri().toString());
    }

    @AfterAll
    static void forget() {
        System.clearProperty("remote");
    }

    @Test
    void gitsSkillsAreCheckedAndOnlyAWrongPatternIsBlamed(@Autowired Registry registry) {
        assertThat(registry.listActive()).extracting(Skill::fullName).containsExactly("from-git");
        assertThatThrownBy(SkillCheck.of(registry)::verify)
                .hasMessageContaining("typo")
                .hasMessageNotContaining("from-git");
        assertThat(Path.of("target/slice-git-cache")).doesNotExist();
    }
}
