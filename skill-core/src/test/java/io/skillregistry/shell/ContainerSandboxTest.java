package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("process")
class ContainerSandboxTest extends SandboxContract {

    private static Sandbox sandbox;

    @Override
    Sandbox sandbox() {
        if (sandbox == null) {
            sandbox = Programs.container();
        }
        return sandbox;
    }

    @Override
    boolean sharesLoopback() {
        return false;
    }

    @Test
    void startUpFailsIfTheImageIsMissing() {
        sandbox();
        Sandbox missing = Sandbox.container("localhost/no-such-image", Programs.words("SKILLS_TEST_ENGINE"), List.of());

        assertThatIllegalStateException()
                .isThrownBy(() -> shell(builder -> builder.sandbox(missing)))
                .withMessageContainingAll("no-such-image", "must have the image already");
    }

    @Test
    void aScriptGetsOnlyTheProxySettingsThatTheOperatorGivesIt() {
        sandbox();
        List<String> engine = new ArrayList<>(List.of("env", "HTTPS_PROXY=secret", "http_proxy=secret"));
        engine.addAll(Programs.words("SKILLS_TEST_ENGINE"));
        List<String> options = new ArrayList<>(Programs.words("SKILLS_TEST_ENGINE_OPTIONS"));
        options.add("--env=NO_PROXY=chosen");
        Sandbox behindProxy = Sandbox.container(System.getenv("SKILLS_TEST_IMAGE"), engine, options);

        assertThat(output(session(builder -> builder.sandbox(behindProxy)), "env"))
                .contains("NO_PROXY=chosen")
                .doesNotContain("secret");
    }

    @Test
    void startUpFailsIfNoEngineAnswers() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Sandbox.container(
                        "image", List.of(temp.resolve("docker").toString()), List.of()))
                .withMessageContainingAll("no container engine answers", "skills.shell.container-command");
    }
}
