package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import org.junit.jupiter.api.Test;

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
    void startUpFailsIfNoEngineAnswers() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Sandbox.container(
                        "image", List.of(temp.resolve("docker").toString()), List.of()))
                .withMessageContainingAll("no container engine answers", "skills.shell.container-command");
    }
}
