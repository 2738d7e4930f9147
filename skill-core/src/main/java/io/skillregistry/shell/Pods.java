package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.Preconditions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.skillregistry.internal.content.ContentDigest;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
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
    static final String UNREACHABLE = "The sandbox cannot be reached just now, and a command may have run in part."
            + " Its files are kept. Try once more, or go on without commands and tell the user.";

    final ShellSettings settings;
    final WorkingFolders local;
    final NonNamespaceOperation<Pod, PodList, PodResource> api;

    private final KubernetesSandbox sandbox;
    private final PodTemplate template;
    private final Collection<Owner> inUse;
    private final KubernetesClient client;
    private final String application;

    Pods(KubernetesSandbox sandbox, ShellSettings settings, WorkingFolders local, Collection<Owner> inUse) {
        if (!settings.mounts.isEmpty()) {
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
        this.client = sandbox.client()
                .newClient(new RequestConfigBuilder(
                                sandbox.client().getConfiguration().getRequestConfig())
                        .withRequestRetryBackoffLimit(2)
                        .build())
                .adapt(KubernetesClient.class);
        this.api = client.pods().inNamespace(sandbox.namespace());
    }

    private static String hash(@Nullable Object... parts) {
        String text = Stream.of(parts)
                .map(part -> part == null ? "-" : part.toString().length() + ":" + part)
                .collect(Collectors.joining());
        return ContentDigest.sha256(text.getBytes(UTF_8)).substring(0, 40);
    }

    private String name(Owner key) {
        return name(key, settings.network);
    }

    /** A pod from before the network was switched off is never used again. */
    private String name(Owner key, boolean network) {
        return (key.request().startsWith(StartUp.REQUEST) ? StartUp.REQUEST : "skill-")
                + hash(application, key.tenant(), key.conversation(), key.request(), network);
    }

    /** Makes requests of the API server. */
    private <T> T call(Supplier<T> requests) throws Unavailable {
        try {
            return requests.get();
        } catch (KubernetesClientException e) {
            String cause = "Kubernetes failed in the namespace " + sandbox.namespace() + ": " + e.getMessage()
                    + (e.getCause() == null ? "" : " (" + e.getCause() + ")");
            if (e.getCode() == 403 && cause.contains("exceeded quota")) {
                throw new Unavailable(NO_ROOM, cause + " Raise the quota, or lower skills.shell.kubernetes.pods.", e);
            }
            throw new Unavailable(
                    UNREACHABLE, cause + (e.getCode() == 403 ? " Apply the manifests in deploy/kubernetes." : ""), e);
        }
    }

    private @Nullable Pod get(String name) throws Unavailable {
        return call(() -> api.withName(name).get());
    }

    @Override
    public Optional<PodWorkspace> open(Owner key, boolean create, Duration patience) throws IOException {
        Pod pod = get(name(key));
        if (pod != null && hasEnded(pod)) {
            if (!isDeleted(pod)) {
                Host.LOG.log(System.Logger.Level.WARNING, "A working folder is lost. " + describe(pod));
            }
            remove(pod);
            pod = null;
        }
        if (pod == null && !create) {
            throw new NoSuchFileException(Sandbox.WORK);
        }
        pod = awaitStart(pod != null ? pod : create(key), patience.compareTo(START_TIME) > 0 ? patience : START_TIME);
        noteUse(pod);
        return lock(pod, patience);
    }

    private Optional<PodWorkspace> lock(Pod pod, Duration patience) throws IOException {
        // It waits for the lock and then for a slot, runs a command, and moves files.
        Duration lifetime = patience.multipliedBy(2).plus(settings.timeout).plusMinutes(5);
        PodWorkspace workspace = call(() -> new PodWorkspace(this, pod, lifetime));
        boolean locked = false;
        try {
            locked = workspace.tryLock(patience);
            return locked ? Optional.of(workspace) : Optional.empty();
        } finally {
            if (!locked) {
                workspace.close();
            }
        }
    }

    /** One replica counts and creates in one step. Several may pass the limit for a moment, until the next clean-up. */
    private synchronized Pod create(Owner key) throws IOException {
        String network = settings.network ? "allowed" : "denied";
        Pod wanted =
                template.pod(name(key), Map.of(APPLICATION, application, TENANT, hash(key.tenant()), NETWORK, network));
        wanted.getMetadata().getAnnotations().put(USED, Long.toString(settings.clock.millis()));
        // A replica that starts must neither fail on a full namespace nor cost a conversation its files.
        if (!key.request().startsWith(StartUp.REQUEST) && !makeRoom(wanted)) {
            throw new Unavailable(
                    NO_ROOM, "All " + sandbox.pods() + " pods are in use. Raise skills.shell.kubernetes.pods.", null);
        }
        try {
            // By default the server drops a field that it does not know, such as a template's misspelled runtime class.
            return call(() ->
                    api.resource(wanted).fieldValidation(Validation.STRICT).create());
        } catch (Unavailable e) {
            // Another replica may have been first. A quota that its pod filled is reported before the conflict is.
            return Optional.ofNullable(get(name(key))).orElseThrow(() -> e);
        }
    }

    /** Deletes the pods that have ended, and the idle ones of tenants over their share. Returns whether the rest fit. */
    private boolean makeRoom(@Nullable Pod wanted) throws IOException {
        Map<String, Pod> pods = new HashMap<>();
        Set<String> busy = inUse.stream().map(this::name).collect(Collectors.toCollection(HashSet::new));
        for (Pod pod : list(Map.of(APPLICATION, application))) {
            if (!hasEnded(pod) && (isRunning(pod) || !isUnusedFor(settings.maxAge.plusMinutes(10), pod))) {
                pods.put(name(pod), pod);
            } else if (!isDeleted(pod)) {
                remove(pod);
            }
        }
        pods.keySet().removeIf(name -> name.startsWith(StartUp.REQUEST));
        if (wanted != null && pods.put(name(wanted), wanted) != null) {
            return true;
        }
        while (pods.size() > sandbox.pods()) {
            List<Pod> evictions = FairShare.evictions(
                    pods.values().stream()
                            .sorted(Comparator.comparingLong(Pods::lastUse))
                            .toList(),
                    sandbox.pods(),
                    pod -> pod.getMetadata().getLabels().getOrDefault(TENANT, ""),
                    pod -> 1,
                    pod -> !pod.equals(wanted) && !busy.contains(name(pod)));
            if (evictions.isEmpty()) {
                return false;
            }
            Pod oldest = evictions.get(0);
            if (evict(oldest)) {
                pods.remove(name(oldest));
            } else {
                busy.add(name(oldest));
            }
        }
        return true;
    }

    private List<Pod> list(Map<String, String> labels) throws Unavailable {
        return call(() -> api.withLabels(labels).list().getItems());
    }

    /** Deletes a pod, unless another replica may be starting it or have a command running in it. */
    private boolean evict(Pod pod) throws IOException {
        if (!isRunning(pod)) {
            return isUnusedFor(START_TIME, pod) && remove(pod);
        }
        try (PodWorkspace idle = lock(pod, Duration.ZERO).orElse(null)) {
            return idle != null && remove(pod);
        } catch (Unavailable unreachable) {
            return isUnusedFor(settings.timeout.multipliedBy(2).plus(USE_PRECISION), pod) && remove(pod);
        }
    }

    /**
     * Deletes this very pod at once. Returns false if another replica has since made one in its place, which stays. Only the
     * API server can check that without a race, and the client's own {@code delete} cannot pass it the id.
     */
    boolean remove(Pod pod) throws Unavailable {
        DeleteOptions options = new DeleteOptions();
        options.setGracePeriodSeconds(0L);
        options.setPreconditions(new Preconditions(null, pod.getMetadata().getUid()));
        return call(() -> {
            try {
                client.raw("/api/v1/namespaces/" + sandbox.namespace() + "/pods/" + name(pod), "DELETE", options);
                return true;
            } catch (KubernetesClientException e) {
                if (e.getCode() != 404 && e.getCode() != 409) {
                    throw e;
                }
                return e.getCode() == 404;
            }
        });
    }

    private Pod awaitStart(Pod pod, Duration patience) throws IOException {
        Pod now = isRunning(pod)
                ? pod
                : call(() -> {
                    try {
                        return api.withName(name(pod))
                                .waitUntilCondition(
                                        each -> each == null || isRunning(each) || hasEnded(each) || lacksImage(each),
                                        patience.toMillis(),
                                        TimeUnit.MILLISECONDS);
                    } catch (KubernetesClientTimeoutException e) {
                        return api.withName(name(pod)).get();
                    }
                });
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
    private void noteUse(Pod pod) throws Unavailable {
        if (isUnusedFor(USE_PRECISION, pod)) {
            String patch = "{\"metadata\":{\"annotations\":{\"" + USED + "\":\"" + settings.clock.millis() + "\"}}}";
            call(() -> api.withName(name(pod)).patch(PatchContext.of(PatchType.JSON_MERGE), patch));
        }
    }

    private boolean isUnusedFor(Duration time, Pod pod) {
        return settings.clock.millis() - lastUse(pod) > time.toMillis();
    }

    private static String name(Pod pod) {
        return pod.getMetadata().getName();
    }

    private static boolean isDeleted(Pod pod) {
        return pod.getMetadata().getDeletionTimestamp() != null;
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
        return isDeleted(pod)
                || List.of("Succeeded", "Failed")
                        .contains(String.valueOf(pod.getStatus().getPhase()))
                || containers(pod)
                        .map(container -> container.getState().getTerminated())
                        .anyMatch(end -> end != null && end.getExitCode() == 0);
    }

    /** A container that cannot be pulled again for a restart is no reason to give up the pod's files. */
    private static boolean lacksImage(Pod pod) {
        return containers(pod)
                .filter(container -> container.getLastState() == null
                        || container.getLastState().getTerminated() == null)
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
        return "The pod " + sandbox.namespace() + "/" + name(pod) + " is: "
                + Stream.of(own, conditions, waits)
                        .flatMap(texts -> texts)
                        .filter(Objects::nonNull)
                        .distinct()
                        .collect(Collectors.joining("; "))
                + ".";
    }

    /** Throws if a pod has been deleted or evicted, or the API server cannot tell. */
    void checkAlive(Pod pod) throws Unavailable {
        Pod now = get(name(pod));
        if (now == null || !now.getMetadata().getUid().equals(pod.getMetadata().getUid()) || hasEnded(now)) {
            throw new Unavailable(
                    "The sandbox was shut down, and its files are gone. The next command starts with an empty working folder.",
                    now == null ? "The pod " + name(pod) + " was deleted or evicted." : describe(now),
                    null);
        }
    }

    @Override
    public String id(Owner key) throws IOException {
        Pod pod = get(name(key));
        return pod == null || hasEnded(pod) ? "" : pod.getMetadata().getUid();
    }

    @Override
    public void delete(Owner key) throws IOException {
        call(() -> api.withName(name(key)).delete());
        if (key.conversation() != null) {
            call(() -> api.withName(name(key, !settings.network)).delete());
        }
    }

    @Override
    public void deleteTenant(String tenant) throws IOException {
        for (Pod pod : list(Map.of(APPLICATION, application, TENANT, hash(tenant)))) {
            call(() -> api.resource(pod).delete());
        }
    }

    @Override
    public void cleanUp() throws IOException {
        makeRoom(null);
    }
}
