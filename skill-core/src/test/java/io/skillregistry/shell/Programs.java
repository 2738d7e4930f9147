package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The programs that the tests need. Without one, a test is skipped, except in CI, where it fails. */
public final class Programs {

    private static Boolean bubblewrapWorks;

    private Programs() {}

    public static synchronized Sandbox bubblewrap() {
        if (bubblewrapWorks == null) {
            bubblewrapWorks = succeeds(
                    "bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "true");
        }
        need(bubblewrapWorks, "bubblewrap 0.8 or later, with the right to create namespaces");
        return Sandbox.bubblewrap();
    }

    public static Sandbox container() {
        String image = System.getenv("SKILLS_TEST_IMAGE");
        need(image != null, "a container image");
        return Sandbox.container(image, words("SKILLS_TEST_ENGINE"), words("SKILLS_TEST_ENGINE_OPTIONS"));
    }

    static List<String> words(String variable) {
        String value = System.getenv().getOrDefault(variable, "");
        return value.isBlank() ? List.of() : List.of(value.split(" "));
    }

    static void need(boolean present, String what) {
        String advice = "needs " + what + ": source .ci/sandboxes.sh";
        if ("true".equals(System.getenv("CI"))) {
            assertThat(present).as(advice).isTrue();
        }
        assumeTrue(present, advice);
    }

    private static boolean succeeds(String... command) {
        try {
            return Host.ask(Duration.ofSeconds(30), List.of(command)).exitCode() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
