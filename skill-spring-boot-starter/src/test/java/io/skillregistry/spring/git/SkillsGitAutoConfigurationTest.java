package io.skillregistry.spring.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.publish.SkillGate;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.assertj.core.util.Throwables;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class SkillsGitAutoConfigurationTest {

    @TempDir
    Path dir;

    private Git git;
    private String uri;
    private ApplicationContextRunner runner;

    @BeforeEach
    void makeRepository() throws Exception {
        git = Git.init()
                .setInitialBranch("main")
                .setDirectory(dir.resolve("repo").toFile())
                .call();
        uri = dir.resolve("repo").toUri().toString();
        runner = new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsGitAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir.resolve("home"));
    }

    @AfterEach
    void closeRepository() {
        git.close();
    }

    private String commit(String folder, String description) throws Exception {
        Path file = Files.createDirectories(dir.resolve("repo").resolve(folder)).resolve("SKILL.md");
        Files.writeString(file, "---\ndescription: " + description + "\n---\nBody.\n");
        git.add().addFilepattern(".").call();
        return git.commit().setMessage("Change").setSign(false).call().name();
    }

    @Test
    void withNoEntryThereIsNoSource() {
        runner.run(context -> assertThat(context).hasSingleBean(Registry.class).doesNotHaveBean(GitSource.class));
    }

    @Test
    void eachEntryIsASourceWithItsOwnSettings() throws Exception {
        String first = commit("skills/pdf", "Old.");
        git.tag().setName("v1").setSigned(false).call();
        String second = commit("more/mail", "Sends.");

        runner.withPropertyValues(
                        "skills.sources.git.pinned.uri=" + uri,
                        "skills.sources.git.pinned.ref=v1",
                        "skills.sources.git.pinned.scope=claude-user",
                        "skills.sources.git.pinned.poll-interval=0",
                        "skills.sources.git.pinned.cache-dir=cache",
                        "skills.sources.git.team.uri=" + uri,
                        "skills.sources.git.team.ref=",
                        "skills.sources.git.team.path=more")
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    assertThat(registry.count()).isEqualTo(2);
                    assertThat(registry.require("pdf").version()).isEqualTo(first);
                    assertThat(registry.require("pdf").scope()).isEqualTo(SkillScope.CLAUDE_USER);
                    assertThat(registry.require("mail").version()).isEqualTo(second);
                });
        assertThat(dir.resolve("cache")).isNotEmptyDirectory();
    }

    @Test
    void failOnDecidesWhenTheRemoteCannotBeFetched() {
        ApplicationContextRunner lost = runner.withPropertyValues("skills.sources.git.team.uri=" + uri + "missing");
        lost.run(context ->
                assertThat(context.getBean(Registry.class).problems()).hasSize(1));
        lost.withPropertyValues("skills.fail-on=error")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("cannot be fetched"));
    }

    @Test
    void aBadValueNamesItsPropertyAndNoLogin() {
        runner.withPropertyValues("skills.sources.git.team.uri=https://me:hunter2/x@127.0.0.1/skills.git")
                .run(context -> {
                    assertThat(context).getFailure().hasStackTraceContaining("skills.sources.git.team.uri");
                    assertThat(Throwables.getStackTrace(context.getStartupFailure()))
                            .doesNotContain("hunter2");
                });
        runner.withPropertyValues("skills.sources.git.team.ref=main")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("team.uri is missing"));
        runner.withPropertyValues("skills.sources.git.team.uri=" + uri, "skills.sources.git.team.max-size=2GB")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("team.max-size"));
    }

    @Test
    void anUnknownKeyFailsStartUpWithoutItsValue() {
        runner.withPropertyValues(
                        "skills.sources.git.team.uri=" + uri,
                        "skills.sources.git.team.branch=stable",
                        "skills.sources.git.team.token=hunter2")
                .run(context -> assertThat(Throwables.getStackTrace(context.getStartupFailure()))
                        .contains("team.branch", "team.token")
                        .doesNotContain("hunter2"));
    }

    @Test
    void theManualsExampleWorks() throws Exception {
        String commit = commit("skills/pdf", "Reads.");

        GitSource team = GitSource.builder(uri).ref("main").path("skills").build();
        Registry registry = Registry.builder().addSource(team).build();

        try (registry) {
            assertThat(registry.require("pdf").version()).isEqualTo(commit);
        }
    }

    @Test
    void theManualNamesTheVersionOfJGitThatIsTested() throws IOException {
        assertThat(Files.readString(Path.of("../docs/git.md")))
                .contains("<version>" + Git.class.getPackage().getImplementationVersion() + "</version>");
    }

    @Test
    void includeExcludeAndAPasswordBeanAreBound() throws Exception {
        commit("pdf", "Reads.");
        commit("post", "Sends.");
        commit("mail", "Sends.");
        AtomicInteger asked = new AtomicInteger();
        ApplicationContextRunner team = runner.withPropertyValues(
                "skills.sources.git.team.uri=" + uri,
                "skills.sources.git.team.include=p*",
                "skills.sources.git.team.exclude[0]=post",
                "skills.sources.git.team.password-bean=token");
        team.withBean("token", Supplier.class, () -> () -> "token " + asked.incrementAndGet())
                .run(context -> {
                    assertThat(context.getBean(Registry.class).list())
                            .extracting(Skill::name)
                            .containsExactly("pdf");
                    context.getBean(Registry.class).reload();
                    assertThat(asked).hasValue(2);
                });
        team.run(context -> assertThat(context).getFailure().hasStackTraceContaining("team.password-bean"));
    }

    @Test
    void withReviewACommitWaitsForItsRelease() throws Exception {
        commit("pdf", "Reads.");
        String commit = commit("mail", "Sends.");
        runner.withConfiguration(AutoConfigurations.of(SkillsRepositoryAutoConfiguration.class))
                .withPropertyValues(
                        "skills.sources.git.vendor.uri=" + uri,
                        "skills.sources.git.vendor.review=true",
                        "skills.repository.type=file",
                        "skills.repository.review=false",
                        "skills.repository.zip-charset=GBK")
                .withBean(SkillGate.class, () -> (version, folder) -> List.of())
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    SkillRepository repository = context.getBean(SkillRepository.class);
                    assertThat(registry.problems())
                            .anyMatch(problem -> problem.message().contains("Review is on for git:vendor"));
                    await().until(() -> repository.pending().size() == 2);
                    assertThat(registry.list()).isEmpty();
                    repository.release(new SkillVersion.Origin("vendor", commit));
                    assertThat(registry.count()).isEqualTo(2);
                });
    }
}
