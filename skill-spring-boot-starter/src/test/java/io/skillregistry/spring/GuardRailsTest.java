package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class GuardRailsTest {

    @TempDir
    Path dir;

    private void write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        Files.writeString(dir.resolve(path), text);
    }

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class))
                .withPropertyValues(
                        "skills.project-dir=" + dir.resolve("project"),
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.default-state=active");
    }

    @Test
    void activeSkillsFromTheHomeFolderAreLogged(CapturedOutput log) throws IOException {
        write("home/.claude/skills/mine/SKILL.md", "Mine.");
        write("project/.san/skills/ours/SKILL.md", "Ours.");

        runner().run(context -> assertThat(context).hasNotFailed());

        assertThat(log)
                .contains("1 active skills come from the home folder", "such as mine.", "skills.default-roots=false");
    }

    @Test
    void withoutDefaultRootsNothingInTheHomeFolderIsRead() throws IOException {
        write("home/.claude/skills/mine/SKILL.md", "Mine.");
        write("home/.san/skills.json", "{ damaged");
        write("project/.san/skills/unasked/SKILL.md", "Unasked.");
        write("project/skills/ours/SKILL.md", "Ours.");
        ApplicationContextRunner runner =
                runner().withPropertyValues("skills.default-roots=false", "skills.roots.project=skills");

        runner.run(context -> {
            Registry registry = context.getBean(Registry.class);
            assertThat(registry.list()).extracting(Skill::name).containsExactly("ours");
            registry.setEnabled("ours", false, StateScope.USER);
            assertThat(dir.resolve("project/.san/skills.user.json")).content().contains("disable");
        });
        runner.withPropertyValues("skills.store.file.user=~/.san/skills.json")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("damaged"));
    }

    @Test
    void protectedNamesAndLimitsAreProperties() throws IOException {
        write("project/tenants/acme/billing/SKILL.md", "Theirs.");
        write("project/tenants/acme/own/SKILL.md", "Theirs.");
        ApplicationContextRunner runner = runner().withPropertyValues(
                        "skills.roots.tenant=tenants/{tenant}",
                        "skills.tenants.protected=bill*",
                        "skills.limits.arguments=3");

        runner.run(context -> {
            SkillView acme = context.getBean(Registry.class).forTenant("acme");
            assertThat(acme.list()).extracting(Skill::name).containsExactly("own");
            assertThatThrownBy(() -> acme.skillInvocationPrompt("own", "four"))
                    .hasMessageContaining("skills.limits.arguments");
        });
        runner.withPropertyValues("skills.limits.tenant-skills=1")
                .run(context -> assertThatThrownBy(
                                context.getBean(Registry.class).forTenant("acme")::list)
                        .hasMessageContaining("skills.limits.tenant-skills"));
    }
}
