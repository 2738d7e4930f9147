package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.skillregistry.internal.content.ContentDigest;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The working folders that live in pods. The API server holds all that is known of them: a pod's name follows from its
 * conversation, so replicas that create it at once get the same one.
 */
final class Pods implements Workspaces {

    private static final String APPLICATION = "skillregistry.io/application";
    private static final String TENANT = "skillregistry.io/tenant";
    private static final String NETWORK = "skillregistry.io/network";
    private static final String USED = "skillregistry.io/used";

    private static final Duration START_TIME = Duration.ofSeconds(30);
    private static final Duration USE_PRECISION = Duration.ofMinutes(1);
    private static final Set<String> NO_IMAGE =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    private static final String NO_ROOM =
            "No sandbox is free just now. Try once more later, or go on without commands and tell the user.";
    private static final String UNREACHABLE =
            "The sandbox cannot be reached just now, and a command may have run in part."
                    + " Its files are kept. Try once more, or go on without commands and tell the user.";

    /** Prints "closed" only for a connection that was tried and did not get through. */
    private static final String TRY_THE_API_SERVER = """
            h=$KUBERNETES_SERVICE_HOST p=$KUBERNETES_SERVICE_PORT
            if [ -z "$h" ]; then said="the pod is not told the API server's address"; code=1
            elif command -v bash > /dev/null; then said=$(LC_ALL=C timeout 3 bash -c ': < "/dev/tcp/$0/$1"' "$h" "$p" 2>&1); code=$?
            else case $h in *:*) h="[$h]" ;; esac; said=$(timeout 3 wget -Y off -O /dev/null "http://$h:$p/" 2>&1); code=$?; fi
            case $code:$said in
              0:* | *"server returned"* | *"error getting response"*) echo open ;;
              124:* | 143:* | *"can't connect"* | *"connect: "*) echo closed ;;
              *) echo "$said" ;;
            esac""";

    final ShellSettings settings;
    final WorkingFolders local;

    private final KubernetesSandbox sandbox;
    private final PodTemplate template;
    private final Set<Owner> inUse;
    private final NonNamespaceOperation<Pod, PodList, PodResource> api;
    private final String application;

    Pods(KubernetesSandbox sandbox, ShellSettings settings, WorkingFolders local, Set<Owner> inUse) {
        if (!settings.mounts().isEmpty()) {
            throw new IllegalArgumentException(
                    "A pod cannot see skills.shell.mounts. Put them in the image, or in a volume"
                            + " of skills.shell.kubernetes.pod-template.");
        }
        this.sandbox = sandbox;
        this.settings = settings;
        this.local = local;
        this.inUse = inUse;
        this.template = new PodTemplate(sandbox, settings);
        this.application = hash(sandbox.application());
        // By default the client would retry for 20 s, while a chat waits.
        this.api = sandbox.client()
                .newClient(new RequestConfigBuilder(
                                sandbox.client().getConfiguration().getRequestConfig())
                        .withRequestRetryBackoffLimit(2)
                        .build())
                .adapt(KubernetesClient.class)
                .pods()
                .inNamespace(sandbox.namespace());
    }

    private static String hash(@Nullable Object... parts) {
        String text = Stream.of(parts)
                .map(part -> part == null ? "-" : part.toString().length() + ":" + part)
                .collect(Collectors.joining());
        return ContentDigest.sha256(text.getBytes(UTF_8)).substring(0, 40);
    }

    private String name(Owner key) {
        return name(key, settings.network());
    }

    /** A pod from before the network was switched off is never used again. */
    private String name(Owner key, boolean network) {
        return (key.request().startsWith(StartUp.REQUEST) ? StartUp.REQUEST : "skill-")
                + hash(application, key.tenant(), key.conversation(), key.request(), network);
    }

    @Override
    public Optional<Workspace> open(Owner key, boolean create, Duration patience)
            throws IOException, InterruptedException {
        try {
            String name = name(key);
            Pod pod = api.withName(name).get();
            if (pod != null && hasEnded(pod)) {
                Host.LOG.log(System.Logger.Level.WARNING, "A working folder is lost. " + describe(pod));
                remove(pod);
                pod = null;
            }
            if (pod == null && !create) {
                throw new NoSuchFileException(Sandbox.WORK);
            }
            pod = awaitStart(
                    pod != null ? pod : create(key), patience.compareTo(START_TIME) > 0 ? patience : START_TIME);
            noteUse(pod);
            return lock(pod, patience).map(Workspace.class::cast);
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }

    private Optional<PodWorkspace> lock(Pod pod, Duration patience) throws IOException, InterruptedException {
        String name = pod.getMetadata().getName();
        // It waits for the lock and then for a slot, runs a command, and moves files.
        Duration lifetime = patience.multipliedBy(2).plus(settings.timeout()).plusMinutes(5);
        PodWorkspace workspace =
                new PodWorkspace(this, name, pod.getMetadata().getUid(), new PodShell(api.withName(name), lifetime));
        long deadline = System.nanoTime() + patience.toNanos();
        boolean locked = false;
        try {
            locked = workspace.tryLock();
            while (!locked && System.nanoTime() - deadline < 0) {
                Thread.sleep(ThreadLocalRandom.current().nextInt(20, 200));
                locked = workspace.tryLock();
            }
            return locked ? Optional.of(workspace) : Optional.empty();
        } finally {
            if (!locked) {
                workspace.close();
            }
        }
    }

    /** One replica counts and creates in one step. Several may pass the limit for a moment, until the next clean-up. */
    private synchronized Pod create(Owner key) throws IOException, InterruptedException {
        Pod wanted = template.pod(
                name(key),
                Map.of(
                        APPLICATION,
                        application,
                        TENANT,
                        hash(key.tenant()),
                        NETWORK,
                        settings.network() ? "allowed" : "denied"));
        wanted.getMetadata().getAnnotations().put(USED, Long.toString(local.clock.millis()));
        // A replica that starts must neither fail on a full namespace nor cost a conversation its files.
        if (!key.request().startsWith(StartUp.REQUEST) && !makeRoom(wanted)) {
            throw new Unavailable(
                    NO_ROOM, "All " + sandbox.pods() + " pods are in use. Raise skills.shell.kubernetes.pods.", null);
        }
        try {
            return api.resource(wanted).create();
        } catch (KubernetesClientException e) {
            // Another replica may have been first.
            Pod theirs = e.getCode() == 409 || e.getCode() == 403
                    ? api.withName(name(key)).get()
                    : null;
            if (theirs == null) {
                throw e;
            }
            return theirs;
        }
    }

    /** Deletes the pods that have ended, and the idle ones of tenants over their share. Returns whether the rest fit. */
    private boolean makeRoom(@Nullable Pod wanted) throws InterruptedException {
        List<Pod> pods = new ArrayList<>();
        for (Pod pod : api.withLabel(APPLICATION, application).list().getItems()) {
            if (pod.getMetadata().getDeletionTimestamp() != null) {
                continue;
            }
            if (hasEnded(pod)
                    || (!isRunning(pod)
                            && lastUse(pod)
                                    < local.clock.millis()
                                            - settings.maxAge().plusMinutes(10).toMillis())) {
                remove(pod);
            } else if (wanted != null
                    && pod.getMetadata().getName().equals(wanted.getMetadata().getName())) {
                return true;
            } else if (!pod.getMetadata().getName().startsWith(StartUp.REQUEST)) {
                pods.add(pod);
            }
        }
        pods.sort(Comparator.comparingLong(Pods::lastUse));
        Set<String> busy = new HashSet<>();
        inUse.forEach(key -> busy.add(name(key)));
        if (wanted != null) {
            pods.add(wanted);
            busy.add(wanted.getMetadata().getName());
        }
        while (pods.size() > sandbox.pods()) {
            List<Pod> evictions = FairShare.evictions(
                    pods,
                    sandbox.pods(),
                    pod -> pod.getMetadata().getLabels().getOrDefault(TENANT, ""),
                    pod -> 1,
                    pod -> !busy.contains(pod.getMetadata().getName()));
            if (evictions.isEmpty()) {
                return false;
            } else if (evict(evictions.get(0))) {
                pods.remove(evictions.get(0));
            } else {
                busy.add(evictions.get(0).getMetadata().getName());
            }
        }
        return true;
    }

    /** Deletes a pod, unless another replica is starting it or has a command running in it. */
    private boolean evict(Pod pod) throws InterruptedException {
        if (!isRunning(pod)) {
            boolean stuck = lastUse(pod) < local.clock.millis() - START_TIME.toMillis();
            return stuck && remove(pod);
        }
        try (PodWorkspace idle = lock(pod, Duration.ZERO).orElse(null)) {
            return idle != null && remove(pod);
        } catch (IOException | KubernetesClientException e) {
            return remove(pod);
        }
    }

    /** Deletes this very pod at once, and not one that another replica has since made in its place. */
    private boolean remove(Pod pod) {
        Pod now = api.withName(pod.getMetadata().getName()).get();
        if (now != null && now.getMetadata().getUid().equals(pod.getMetadata().getUid())) {
            api.withName(pod.getMetadata().getName()).withGracePeriod(0).delete();
        }
        return true;
    }

    private Pod awaitStart(Pod pod, Duration patience) throws IOException, InterruptedException {
        PodResource resource = api.withName(pod.getMetadata().getName());
        Pod now;
        try {
            now = isRunning(pod)
                    ? pod
                    : resource.waitUntilCondition(
                            each -> each == null || isRunning(each) || hasEnded(each) || lacksImage(each),
                            patience.toMillis(),
                            TimeUnit.MILLISECONDS);
        } catch (KubernetesClientTimeoutException e) {
            now = resource.get();
        }
        if (now != null && isRunning(now)) {
            return now;
        } else if (now != null && lacksImage(now)) {
            remove(now);
            throw new Unavailable(
                    "The sandbox cannot start, because its image is missing. Go on without commands, and tell the user.",
                    describe(now) + " Check skills.shell.image, and the pull secrets in the pod template.",
                    null);
        }
        throw new Unavailable(
                "The sandbox has not started yet. Try once more, or go on without commands and tell the user.",
                "A pod did not start within " + patience.toSeconds() + " s. "
                        + (now == null ? "It was deleted." : describe(now)),
                null);
    }

    /** Any replica may have to choose a pod to evict, so the last use is noted on the pod. */
    private void noteUse(Pod pod) {
        long now = local.clock.millis();
        if (now - lastUse(pod) > USE_PRECISION.toMillis()) {
            api.withName(pod.getMetadata().getName())
                    .patch(
                            PatchContext.of(PatchType.JSON_MERGE),
                            "{\"metadata\":{\"annotations\":{\"" + USED + "\":\"" + now + "\"}}}");
        }
    }

    private static long lastUse(Pod pod) {
        String noted = pod.getMetadata().getAnnotations().getOrDefault(USED, "");
        return noted.matches("\\d{1,18}") ? Long.parseLong(noted) : 0;
    }

    private static Stream<ContainerStatus> containers(Pod pod) {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(container ->
                        List.of(PodTemplate.FILES, PodTemplate.SCRIPT).contains(container.getName()));
    }

    private static boolean isRunning(Pod pod) {
        return !hasEnded(pod)
                && containers(pod)
                                .filter(container -> container.getState().getRunning() != null)
                                .count()
                        == 2;
    }

    private static boolean hasEnded(Pod pod) {
        return pod.getMetadata().getDeletionTimestamp() != null
                || List.of("Succeeded", "Failed")
                        .contains(String.valueOf(pod.getStatus().getPhase()))
                || containers(pod)
                        .map(container -> container.getState().getTerminated())
                        .anyMatch(end -> end != null && end.getExitCode() == 0);
    }

    private static boolean lacksImage(Pod pod) {
        return containers(pod)
                .map(container -> container.getState().getWaiting())
                .anyMatch(wait -> wait != null && NO_IMAGE.contains(String.valueOf(wait.getReason())));
    }

    private String describe(Pod pod) {
        Stream<String> own = Stream.of(
                pod.getStatus().getPhase(),
                pod.getStatus().getReason(),
                pod.getStatus().getMessage());
        Stream<String> conditions = pod.getStatus().getConditions().stream().map(condition -> condition.getMessage());
        Stream<String> waits = containers(pod)
                .map(container -> container.getState().getWaiting())
                .filter(Objects::nonNull)
                .map(wait -> wait.getReason() + " " + Objects.toString(wait.getMessage(), ""));
        return "The pod " + sandbox.namespace() + "/" + pod.getMetadata().getName() + " is: "
                + Stream.of(own, conditions, waits)
                        .flatMap(texts -> texts)
                        .filter(Objects::nonNull)
                        .distinct()
                        .collect(Collectors.joining("; "))
                + ".";
    }

    private Unavailable unavailable(KubernetesClientException e) {
        String cause = "Kubernetes failed in the namespace " + sandbox.namespace() + ": " + e.getMessage()
                + (e.getCause() == null ? "" : " (" + e.getCause() + ")");
        if (e.getCode() == 403 && cause.contains("exceeded quota")) {
            return new Unavailable(NO_ROOM, cause + " Raise the quota, or lower skills.shell.kubernetes.pods.", e);
        }
        return new Unavailable(
                UNREACHABLE, cause + (e.getCode() == 403 ? " Apply the manifests in deploy/kubernetes." : ""), e);
    }

    /** Throws if a pod has been deleted or evicted, or the API server cannot tell. */
    void checkAlive(String name, String id) throws Unavailable {
        try {
            Pod pod = api.withName(name).get();
            if (pod == null || !id.equals(pod.getMetadata().getUid()) || hasEnded(pod)) {
                throw new Unavailable(
                        "The sandbox was shut down, and its files are gone. The next command starts with an empty working folder.",
                        pod == null ? "The pod " + name + " was deleted or evicted." : describe(pod),
                        null);
            }
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }

    IOException explain(String name, String id, IOException failure) throws Unavailable {
        if (failure instanceof Unavailable || Thread.currentThread().isInterrupted()) {
            return failure;
        }
        checkAlive(name, id);
        return new Unavailable(UNREACHABLE, "In the pod " + name + ": " + failure.getMessage(), failure);
    }

    /** A NetworkPolicy does nothing unless the cluster's network plugin enforces it, so only a try can tell. */
    void checkNetwork(PodWorkspace workspace) throws IOException {
        String answer = settings.network()
                ? "closed"
                : workspace.ask(TRY_THE_API_SERVER).strip();
        if (answer.equals("open")) {
            throw new IOException("A pod in the namespace " + sandbox.namespace() + " reached the API server, though"
                    + " skills.shell.network is false. Apply the NetworkPolicy in deploy/kubernetes, and use a network"
                    + " plugin that enforces it.");
        } else if (!answer.equals("closed")) {
            throw new IOException("Whether pods have a network could not be tried: " + answer
                    + ". The image needs timeout, and Bash or BusyBox's wget.");
        }
    }

    @Override
    public String id(Owner key) throws IOException {
        try {
            Pod pod = api.withName(name(key)).get();
            return pod == null || hasEnded(pod) ? "" : pod.getMetadata().getUid();
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }

    @Override
    public void delete(Owner key) throws IOException {
        try {
            api.withName(name(key)).delete();
            if (key.conversation() != null) {
                api.withName(name(key, !settings.network())).delete();
            }
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }

    @Override
    public void deleteTenant(String tenant) throws IOException {
        try {
            api.withLabels(Map.of(APPLICATION, application, TENANT, hash(tenant)))
                    .list()
                    .getItems()
                    .forEach(pod -> api.resource(pod).delete());
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }

    void cleanUp() throws IOException, InterruptedException {
        try {
            makeRoom(null);
        } catch (KubernetesClientException e) {
            throw unavailable(e);
        }
    }
}
