package io.skillregistry.spring.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.skillregistry.Registry;
import io.skillregistry.shell.ShellSession;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

@Tag("process")
class KubernetesWiringTest {

    @TempDir
    Path dir;

    private ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsShellAutoConfiguration.class))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.shell.enabled=true",
                        "skills.shell.skills=demo",
                        "skills.shell.sandbox=kubernetes");
    }

    @Test
    void startUpNamesTheLibraryOrTheSettingThatIsMissing() {
        application()
                .withClassLoader(new FilteredClassLoader("io.fabric8"))
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("Add io.fabric8:kubernetes-client"));
        application()
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("Set spring.application.name"));
    }

    @Test
    void commandsRunInAPodWithTheTemplateAndTheEnvironment() throws IOException {
        String image = System.getenv("SKILLS_TEST_POD_IMAGE");
        assumeTrue(image != null, "needs a cluster: run it with .ci/kubernetes");
        Files.writeString(
                Files.createDirectories(dir.resolve(".claude/skills/demo")).resolve("SKILL.md"),
                "---\ndescription: d\n---\nGo.");
        Files.writeString(
                dir.resolve("pod.yaml"), "spec: {containers: [{name: script, env: [{name: FIRST, value: one}]}]}");
        Config config = Config.fromKubeconfig(new File(System.getenv("SKILLS_TEST_KUBECONFIG")));

        application()
                .withBean(
                        KubernetesClient.class,
                        () -> new KubernetesClientBuilder().withConfig(config).build())
                .withPropertyValues(
                        "spring.application.name=wiring",
                        "skills.shell.image=" + image,
                        "skills.shell.environment.SECOND_ONE=two",
                        "skills.shell.kubernetes.pod-template=pod.yaml")
                .run(context -> {
                    try (ShellSession session =
                            context.getBean(SkillShell.class).session(null, null)) {
                        assertThat(session.run(context.getBean(Registry.class).list(), "echo $FIRST $SECOND_ONE")
                                        .output())
                                .isEqualTo("one two\n");
                    }
                });
    }
}
