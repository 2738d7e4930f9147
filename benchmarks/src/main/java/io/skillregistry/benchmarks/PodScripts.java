package io.skillregistry.benchmarks;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.shell.KubernetesSandbox;
import io.skillregistry.shell.ShellSession;
import io.skillregistry.shell.SkillShell;
import java.io.File;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** The cost of a command in a pod, beside the same client alone. */
record PodScripts(Options options, Report report) {

    private static final String NAMESPACE = "skill-sandboxes";

    void run() throws Exception {
        int commands = options.size(100) * options.effort();
        int starts = (options.small() ? 1 : 5) * options.effort();
        report.section(
                "A command in a pod",
                "The command is `true`, for the same skill as in the sandbox. The bare pod has one container of the same image,"
                        + " and is timed until it is ready. The figures are the medians of " + commands
                        + " commands and " + starts
                        + " starts, taken in turns.");
        String image = System.getenv("SKILLS_TEST_POD_IMAGE");
        if (image == null) {
            report.text("Not measured. Run it with .ci/kubernetes.");
            return;
        }
        Config config = Config.fromKubeconfig(new File(System.getenv("SKILLS_TEST_KUBECONFIG")));
        try (KubernetesClient client =
                        new KubernetesClientBuilder().withConfig(config).build();
                Registry registry = Scripts.registry();
                SkillShell shell = SkillShell.builder()
                        .skills(List.of("demo"))
                        .kubernetes(new KubernetesSandbox(client, NAMESPACE, image, "benchmark"))
                        .build();
                ShellSession conversation = shell.session(null, "1")) {
            List<Skill> skills = List.of(registry.require("demo"));
            PodResource bare = start(client, image);
            List<Figure> running = Scripts.inTurns(
                    commands,
                    List.of(
                            () -> {
                                try (ExecWatch exec = bare.writingOutput(OutputStream.nullOutputStream())
                                        .exec("true")) {
                                    return exec.exitCode().get(30, TimeUnit.SECONDS);
                                }
                            },
                            () -> conversation.run(skills, "true").exitCode()));
            List<Figure> first = Scripts.inTurns(
                    starts,
                    List.of(
                            () -> {
                                start(client, image);
                                return 0;
                            },
                            () -> {
                                try (ShellSession fresh =
                                        shell.session(null, UUID.randomUUID().toString())) {
                                    return fresh.run(skills, "true").exitCode();
                                }
                            }));
            report.targets();
            report.atMostTimes("A command in a running pod", running.get(1), "a bare exec", running.get(0), 2);
            report.atMostTimes("A conversation's first command", first.get(1), "starting a bare pod", first.get(0), 2);
        }
    }

    /** Starts the least pod that the namespace admits. It goes with the cluster. */
    private static PodResource start(KubernetesClient client, String image) {
        Pod pod = client.getKubernetesSerialization().unmarshal("""
                metadata: {name: bare-%s}
                spec:
                  automountServiceAccountToken: false
                  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
                  containers:
                    - name: bare
                      image: "%s"
                      command: [sleep, "3600"]
                      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                """.formatted(UUID.randomUUID(), image), Pod.class);
        PodResource resource = client.pods().inNamespace(NAMESPACE).resource(pod);
        resource.create();
        resource.waitUntilReady(1, TimeUnit.MINUTES);
        return client.pods().inNamespace(NAMESPACE).withName(pod.getMetadata().getName());
    }
}
