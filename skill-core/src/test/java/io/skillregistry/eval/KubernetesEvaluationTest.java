package io.skillregistry.eval;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.skillregistry.shell.KubernetesSandbox;
import io.skillregistry.shell.SkillShell;
import java.io.File;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;

class KubernetesEvaluationTest extends SandboxEvaluationTest {

    private KubernetesClient client;

    @Override
    SkillShell.Builder sandbox() {
        String image = System.getenv("SKILLS_TEST_POD_IMAGE");
        assumeTrue(image != null, "needs a cluster: run it with .ci/kubernetes");
        Config config = Config.fromKubeconfig(new File(System.getenv("SKILLS_TEST_KUBECONFIG")));
        client = new KubernetesClientBuilder().withConfig(config).build();
        return SkillShell.builder().kubernetes(new KubernetesSandbox(client, "skill-sandboxes", image, "evaluation"));
    }

    @AfterEach
    void leavesNoPod() {
        if (client != null) {
            try (KubernetesClient opened = client) {
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> opened.pods()
                                .inNamespace("skill-sandboxes")
                                .list()
                                .getItems()
                                .isEmpty());
            }
        }
    }
}
