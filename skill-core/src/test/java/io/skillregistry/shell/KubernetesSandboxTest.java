package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs beside the cluster of {@code .ci/kubernetes}. The shell has only the Role that we ship. */
@Tag("process")
class KubernetesSandboxTest extends SandboxContract {

    private static final String NAMESPACE = "skill-sandboxes";
    private static final String IMAGE = System.getenv("SKILLS_TEST_POD_IMAGE");
    private static KubernetesClient service;
    private static KubernetesClient admin;

    @BeforeEach
    void needsACluster() {
        assumeTrue(IMAGE != null, "needs a cluster: run it with .ci/kubernetes");
    }

    private static Config config(String variable) {
        return Config.fromKubeconfig(new File(System.getenv(variable)));
    }

    private static synchronized KubernetesClient service() {
        if (service == null) {
            service = new KubernetesClientBuilder()
                    .withConfig(config("SKILLS_TEST_KUBECONFIG"))
                    .build();
            admin = new KubernetesClientBuilder()
                    .withConfig(config("SKILLS_TEST_KUBECONFIG_ADMIN"))
                    .build();
        }
        return service;
    }

    private KubernetesSandbox cluster(String template, int pods) {
        return new KubernetesSandbox(service(), NAMESPACE, IMAGE, temp.toString(), template, pods);
    }

    @Override
    SkillShell.Builder builder() {
        return SkillShell.builder().kubernetes(cluster("", 50));
    }

    @Override
    boolean sharesLoopback() {
        return false;
    }

    @Override
    boolean isLocal() {
        return false;
    }

    @AfterEach
    void deletePods() {
        if (admin != null) {
            admin.pods().inNamespace(NAMESPACE).delete();
        }
    }

    private static List<Pod> pods() {
        return admin.pods().inNamespace(NAMESPACE).list().getItems().stream()
                .filter(pod -> pod.getMetadata().getDeletionTimestamp() == null)
                .toList();
    }

    @Test
    void replicasShareOnePodAndTakeTurnsAndARestartKeepsIt() {
        List<ShellEngine> replicas = List.of(shell(), shell());
        List<Result> results = new CopyOnWriteArrayList<>();

        replicas.forEach(replica -> start(
                () -> results.add(run(replica.session("acme", "1"), "echo in >> log; sleep 0.5; echo out >> log"))));
        soon().until(() -> results.size() == 2);
        replicas.forEach(ShellEngine::close);

        assertThat(results).extracting(Result::exitCode).containsOnly(0);
        assertThat(output(shell().session("acme", "1"), "cat log")).isEqualTo("in\nout\nin\nout\n");
        assertThat(pods()).hasSize(1);
    }

    @Test
    void aTemplateAddsToThePodButGivesItNoTokenAndAScriptCannotEscapeItsEnd() {
        String template = """
                spec:
                  automountServiceAccountToken: true
                  containers: [{name: script, env: [{name: FROM, value: template}]}]""";
        ShellSession session = session(builder -> builder.kubernetes(cluster(template, 50)));

        assertThat(output(session, "echo $FROM; env | grep KUBERNETES; ls /var/run/secrets 2>/dev/null; true"))
                .isEqualTo("template\n");
        Result result = run(
                session,
                "(exec 9> /.control/go; " + sleep + ") & setsid " + sleep + " & kill -9 $PPID; kill -STOP 1; " + sleep);

        assertThat(result.exitCode()).isEqualTo(137);
        assertThat(sleepers()).isZero();
        assertThat(output(session, "echo still works")).isEqualTo("still works\n");
    }

    @Test
    void startUpFailsIfAPodReachesTheApiServer() throws IOException {
        String network = System.getenv("SKILLS_TEST_POD_NETWORK");
        Host.ask(Duration.ofSeconds(30), List.of(network, "open"));
        try {
            assertThatIllegalStateException()
                    .isThrownBy(this::shell)
                    .withMessageContainingAll("reached the API server", "NetworkPolicy");
            assertThat(pods()).isEmpty();
            output(session(builder -> builder.network(true)), "true");
            assertThat(pods().get(0).getMetadata().getLabels()).containsEntry("skillregistry.io/network", "allowed");
        } finally {
            Host.ask(Duration.ofSeconds(30), List.of(network, "closed"));
        }
    }

    @Test
    void startUpFailsIfTheNetworkCannotBeTriedOrTheImageIsMissing() {
        KubernetesSandbox blind =
                cluster("spec: {containers: [{name: files, env: [{name: KUBERNETES_SERVICE_HOST, value: ''}]}]}", 50);
        KubernetesSandbox missing = new KubernetesSandbox(
                service(),
                NAMESPACE,
                "localhost/no-such-image",
                "missing",
                "spec: {containers: [{name: script, imagePullPolicy: Never}, {name: files, imagePullPolicy: Never}]}",
                50);

        assertThatIllegalStateException()
                .isThrownBy(() -> shell(builder -> builder.kubernetes(blind)))
                .withMessageContaining("could not be tried");
        assertThatIllegalStateException()
                .isThrownBy(() -> shell(builder -> builder.kubernetes(missing)))
                .withMessageContainingAll("no-such-image", "skills.shell.image");
    }

    @Test
    void aPodThatIsEvictedOrDeletedIsReportedAndReplaced() throws IOException {
        ShellSession session = shell().session(null, "1");
        output(session, "echo kept > outputs/a");
        CompletableFuture<Result> running = startSleeping(session);

        admin.pods().resource(pods().get(0)).evict();

        assertThat(running.join().note()).contains("its files are gone");
        Result next = run(session, "ls outputs");
        assertThat(next.output()).isEmpty();
        assertThat(next.note()).contains("working folder was lost");
        assertThat(session.hasLostFolder()).isTrue();
        assertThat(read(session.filesMade().get(0))).isEqualTo("kept\n");
    }

    @Test
    void aFullQuotaGivesTheModelAdvice() {
        ShellSession session = session(builder -> builder);
        ResourceQuota quota = admin.resource(new ResourceQuotaBuilder()
                        .withNewMetadata()
                        .withName("none")
                        .withNamespace(NAMESPACE)
                        .endMetadata()
                        .withNewSpec()
                        .addToHard("pods", new Quantity("0"))
                        .endSpec()
                        .build())
                .create();
        try {
            soon().until(() ->
                    !admin.resource(quota).get().getStatus().getUsed().isEmpty());
            soon().untilAsserted(() -> assertThat(run(session, "true").note()).contains("No sandbox is free"));
        } finally {
            admin.resource(quota).delete();
        }
        soon().until(() -> run(session, "true").exitCode() == 0);
    }

    @Test
    void anApiServerThatGoesDownEndsTheCommandAndKeepsTheFiles() throws Exception {
        List<Socket> sockets = new CopyOnWriteArrayList<>();
        ServerSocket relay = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        start(() -> quietly(() -> {
            while (true) {
                Socket from = relay.accept();
                Socket to = new Socket(InetAddress.getLoopbackAddress(), 443);
                sockets.addAll(List.of(from, to));
                start(() -> quietly(() -> from.getInputStream().transferTo(to.getOutputStream())));
                start(() -> quietly(() -> to.getInputStream().transferTo(from.getOutputStream())));
            }
        }));
        Config config = config("SKILLS_TEST_KUBECONFIG");
        config.setMasterUrl("https://127.0.0.1:" + relay.getLocalPort() + "/");
        KubernetesClient relayed =
                new KubernetesClientBuilder().withConfig(config).build();
        opened.add(relayed);
        ShellSession session = shell(builder ->
                        builder.kubernetes(new KubernetesSandbox(relayed, NAMESPACE, IMAGE, temp.toString())))
                .session(null, "1");
        output(session, "echo kept > file");
        CompletableFuture<Result> running = startSleeping(session);

        relay.close();
        sockets.forEach(socket -> quietly(socket::close));

        assertThat(List.of(running.join(), run(session, "true")))
                .allSatisfy(result -> assertThat(result.note()).contains("cannot be reached"));
        soon().until(() -> sleepers() == 0);
        assertThat(output(shell().session(null, "1"), "cat file")).isEqualTo("kept\n");
    }

    private static void quietly(ShellEngine.CleanUp work) {
        try {
            work.run();
        } catch (IOException ignored) {
            // The relay has been closed.
        }
    }

    @Test
    void aPodEndsByAgeWithNoReplicaLeft() {
        ShellEngine shell = shell(builder -> builder.maxAge(Duration.ofSeconds(3)));
        output(shell.session(null, "1"), "true");
        shell.close();

        soon().until(() -> pods().get(0).getStatus().getPhase().equals("Succeeded"));
        assertThat(pods().get(0).getSpec().getActiveDeadlineSeconds()).isPositive();
    }

    @Test
    void atTheLimitOnPodsATenantGivesUpItsOwnOldest() throws IOException {
        ShellEngine shell = shell(builder -> builder.kubernetes(cluster("", 2)));
        for (String name : List.of("small 1", "large 2", "large 3")) {
            try (ShellSession session = shell.session(name.split(" ", -1)[0], name)) {
                output(session, "true");
            }
        }
        assertThat(shell.session("large", "large 2").folderId()).isEmpty();

        output(shell.session("large", "large 3"), "true");

        assertThat(run(shell.session("large", "large 4"), "true").note()).contains("No sandbox is free");
        assertThat(shell.session("small", "small 1").folderId()).isNotEmpty();
        assertThat(pods()).hasSize(2);
    }

    @Test
    void aLowerLimitOnDiskCostsAPodNoEarlierFile() {
        output(shell().session(null, "1"), "head -c 2000000 /dev/zero > earlier");

        Result result = run(shell(builder -> builder.disk(MB)).session(null, "1"), "touch new");

        assertThat(result.limit()).isEqualTo(Limit.DISK);
        assertThat(output(shell().session(null, "1"), "ls")).isEqualTo("earlier\noutputs\n");
    }

    @Test
    void aFileThatThePodCannotStoreIsNeverRunAsCommands() {
        ShellSession session = shell().session(null, "1");
        output(session, "true");
        // Writing to a folder fails as writing to a full disk does.
        assertThat(inFilesContainer("mkdir /.control/draft")).isZero();

        assertThatIOException().isThrownBy(() -> session.put("notes.txt", bytes("touch /workdir/ran\n")));

        assertThat(output(session, "ls")).isEqualTo("outputs\n");
    }

    private static int inFilesContainer(String command) {
        try (ExecWatch exec = admin.pods()
                .resource(pods().get(0))
                .inContainer(PodTemplate.FILES)
                .writingOutput(OutputStream.nullOutputStream())
                .exec("sh", "-c", command)) {
            return exec.exitCode().join();
        }
    }

    @Test
    void aReplicaThatRemovesAnEndedPodLateLeavesItsSuccessorAlone() throws IOException {
        ShellEngine shell = shell();
        output(shell.session(null, "1"), "true");
        Pod first = pods().get(0);
        shell.delete(null, "1");
        output(shell.session(null, "1"), "echo kept > file");

        assertThat(((Pods) shell.workspaces).remove(first)).isFalse();

        assertThat(output(shell.session(null, "1"), "cat file")).isEqualTo("kept\n");
    }

    @Test
    void aContainerKeepsItsTemplatesProfileButGainsNoRight() {
        String template = """
                spec:
                  containers:
                    - name: script
                      securityContext: {seccompProfile: {type: RuntimeDefault}, privileged: true, runAsUser: 0}""";

        assertThat(output(session(builder -> builder.kubernetes(cluster(template, 50))), "id -u"))
                .isNotEqualTo("0\n");

        var security = pods().get(0).getSpec().getContainers().get(1).getSecurityContext();
        assertThat(security.getSeccompProfile().getType()).isEqualTo("RuntimeDefault");
        assertThat(security.getPrivileged()).isFalse();
    }

    @Test
    void startUpFailsIfATemplateHasAFieldThatNoPodHas() {
        for (String template : List.of("runtimeClassName: gvisor", "spec: {runtimeClass: gvisor}")) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> shell(builder -> builder.kubernetes(cluster(template, 50))))
                    .withMessageContainingAll("unknown field", "runtimeClass");
        }
    }
}
