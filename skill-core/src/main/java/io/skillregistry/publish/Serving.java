package io.skillregistry.publish;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.registry.RepeatingTask;
import io.skillregistry.internal.text.Text;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Ties a repository to the registry that serves it: it polls the log, has the registry load, and tells listeners. */
final class Serving {

    static final System.Logger LOG = System.getLogger("io.skillregistry");

    private static final int WAITING_ENTRIES = 10_000;

    private final Options options;
    private final RepositoryLog log;
    private final StoredFiles files;
    private final Map<SkillScope, Runnable> reloads = new ConcurrentHashMap<>();
    private final List<SkillRepository.Listener> listeners = new CopyOnWriteArrayList<>();

    /** Whether the registry has yet to load something that has changed. */
    private final AtomicBoolean stale = new AtomicBoolean();

    private final AtomicInteger failedListings = new AtomicInteger();

    /** Tells listeners of other replicas' steps, so that a slow listener cannot hold up a withdrawal. */
    private final ThreadPoolExecutor remoteEvents = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(WAITING_ENTRIES),
            task -> {
                Thread thread = new Thread(task, "skills-repository-events");
                thread.setDaemon(true);
                return thread;
            },
            (task, executor) -> LOG.log(
                    System.Logger.Level.WARNING,
                    "A repository listener is too slow, or the registry has closed, so it misses a step."));

    private volatile @Nullable LiveRegistry registry;
    private @Nullable RepeatingTask poller;
    private volatile @Nullable String failure;
    private volatile Instant lastPoll = Instant.now();

    Serving(Options options) {
        this.options = options;
        this.files = new StoredFiles(options.store(), this::loadAgainLater);
        this.log = new RepositoryLog(options.store(), this::onRemoteSteps);
    }

    Options options() {
        return options;
    }

    RepositoryLog log() {
        return log;
    }

    StoredFiles files() {
        return files;
    }

    /** Returns the registry that serves a tenant's skills, or the shared ones for {@code ""}. */
    LiveRegistry registry(String tenant) {
        LiveRegistry serving = registry;
        if (serving == null || !reloads.containsKey(scopeOf(tenant))) {
            throw new IllegalStateException("No open registry serves these skills. Pass the repository's "
                    + (tenant.isEmpty() ? "source()" : "tenantSource()") + " to RegistryBuilder.addSource.");
        }
        return serving;
    }

    private static SkillScope scopeOf(String tenant) {
        return tenant.isEmpty() ? SkillScope.PROJECT : SkillScope.TENANT;
    }

    synchronized Subscription follow(SkillScope scope, Registry follower, Runnable reload) {
        if ((registry != null && !follower.equals(registry)) || reloads.putIfAbsent(scope, reload) != null) {
            throw new IllegalStateException("A repository serves one registry. Build another on the same store.");
        }
        registry = (LiveRegistry) follower;
        RepeatingTask task =
                poller != null ? poller : new RepeatingTask("skills-repository", options.pollInterval(), this::poll);
        poller = task;
        return () -> {
            task.close();
            reloads.clear();
            remoteEvents.shutdown();
            files.close();
        };
    }

    private void poll() {
        read(log::catchUp);
        if (stale.getAndSet(false)) {
            try {
                reloads.values().forEach(Runnable::run);
            } catch (RuntimeException | Error e) {
                loadAgainLater();
                throw e;
            }
        }
    }

    void refresh() {
        read(() -> {
            log.catchUp();
            files.recheck();
        });
    }

    private void read(Runnable reading) {
        String why = null;
        try {
            reading.run();
            lastPoll = Instant.now();
        } catch (RuntimeException | Error e) {
            why = e instanceof StateStoreException ? e.getMessage() : Text.reason(e);
        }
        if ((why == null) != (failure == null)) {
            LOG.log(
                    why == null ? System.Logger.Level.INFO : System.Logger.Level.WARNING,
                    why == null
                            ? "The skill repository can be read again."
                            : "Going on with the versions that were last known to be released. " + why);
            failure = why;
            loadAgainLater();
        }
    }

    void loadAgainLater() {
        stale.set(true);
    }

    void listAgainLater() {
        failedListings.incrementAndGet();
        loadAgainLater();
    }

    int failedListings() {
        return failedListings.get();
    }

    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    Map<String, String> status() {
        Map<String, String> status = new LinkedHashMap<>();
        status.put("store", options.store().description());
        status.put("lastPoll", lastPoll.toString());
        failure().ifPresent(why -> status.put("failure", why));
        return status;
    }

    private void onRemoteSteps(List<SkillVersion> steps) {
        if (steps.isEmpty() || steps.stream().anyMatch(Histories::changesWhatIsServed)) {
            loadAgainLater();
        }
        if (!listeners.isEmpty()) {
            remoteEvents.execute(() -> tell(steps, true));
        }
    }

    /** Returns when the registry serves all that the log holds, and listeners have heard of this replica's steps. */
    void afterWrite(String tenant, List<SkillVersion> steps, boolean mayChangeWhatIsServed) {
        try {
            if (mayChangeWhatIsServed) {
                reloads.getOrDefault(scopeOf(tenant), () -> {}).run();
            }
        } catch (RuntimeException | Error e) {
            loadAgainLater();
            throw e;
        } finally {
            tell(steps, false);
        }
    }

    Subscription addListener(SkillRepository.Listener listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    private void tell(List<SkillVersion> steps, boolean remote) {
        for (SkillVersion version : steps) {
            for (SkillRepository.Listener listener : listeners) {
                try {
                    listener.onStep(version, remote);
                } catch (Throwable e) {
                    LOG.log(System.Logger.Level.WARNING, "A repository listener failed; the step stands", e);
                }
            }
        }
    }
}
