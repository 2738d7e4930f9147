package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.SourceContext;
import io.skillregistry.internal.registry.TenantErasure;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.runtime.Listeners;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.text.Text;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One process's side of a repository, which every {@link SkillRepository#forTenant tenant's view} of it shares.
 *
 * <p>Every step takes one way, whether this replica wrote it or found it in the log. It waits in {@link #untold} until
 * {@link #serveAndTell} has had the registry read the {@link ReleasedSource}, and only then joins the registry's events.
 */
final class Replica implements RepositoryLog.Observer {

    /** One step. The caller is the thread that took it and waits to tell of it, or null for another replica's. */
    private record Step(
            long serial, SkillVersion version, @Nullable Thread caller) {
        String tenant() {
            return version.tenant().orElse("");
        }
    }

    final Listeners<SkillRepository.Listener> listeners = new Listeners<>();
    private final RepositorySettings settings;
    private final RepositoryLog log;
    private final StoredFiles files;
    private final Poll poll;

    /** In the order of the log. Its lock guards it and the count. */
    private final List<Step> untold = new ArrayList<>();

    private long steps;

    /** The registry's side of the shared source, and of the tenants'. */
    private final Map<SkillScope, SourceContext> contexts = new ConcurrentHashMap<>();

    private final AtomicBoolean reloadIsDue = new AtomicBoolean();
    /** Set while this replica may hold copies of something that was purged or erased. */
    private final AtomicBoolean holdsDeleted = new AtomicBoolean();

    /** The tenants that other replicas have erased, and of which this one has not let go yet. */
    private final Set<String> erased = ConcurrentHashMap.newKeySet();

    private final AtomicReference<@Nullable Problem> untoldLoss = new AtomicReference<>();
    private final AtomicInteger failedListings = new AtomicInteger();

    Replica(RepositorySettings settings) {
        this.settings = settings;
        this.files = new StoredFiles(settings.store(), this::reloadAtNextPoll);
        this.log = new RepositoryLog(settings.store(), files::read, this);
        // It does not back off, because a withdrawal must arrive as soon as the store is back.
        this.poll = new Poll("repository", settings.pollInterval(), 1, Clock.systemUTC());
        poll.succeeded();
    }

    RepositorySettings settings() {
        return settings;
    }

    RepositoryLog log() {
        return log;
    }

    StoredFiles files() {
        return files;
    }

    /** Returns the rules for the current caller on a tenant's skills, or on the shared ones for {@code ""}. */
    Rules rules(String tenant) {
        SourceContext context = contexts.get(tenant.isEmpty() ? SkillScope.PROJECT : SkillScope.TENANT);
        if (context == null) {
            throw new IllegalStateException("No open registry serves these skills. Pass the repository's "
                    + (tenant.isEmpty() ? "source()" : "tenantSource()") + " to RegistryBuilder.addSource.");
        }
        return new Rules(
                settings,
                context.registry(),
                tenant,
                Objects.requireNonNullElse(context.registry().settings().actor().get(), ""));
    }

    /** Writes as {@link RepositoryLog#write} does, and returns when the registry serves it and listeners have heard. */
    <T> T write(Rules caller, Function<Histories, List<LogEntry.Change>> decide, Function<Histories, T> result) {
        return write(caller, null, decide, result);
    }

    /** Does the same for an entry that names new files, which {@code storeFiles} writes. That may be run several times. */
    <T> T write(
            Rules caller,
            @Nullable Runnable storeFiles,
            Function<Histories, List<LogEntry.Change>> decide,
            Function<Histories, T> result) {
        try {
            return log.write(
                    caller.tenant(),
                    caller.actor(),
                    caller.registry().settings().clock().instant(),
                    storeFiles,
                    decide,
                    result);
        } finally {
            serveAndTell(Cause.CALLER);
        }
    }

    @Override
    public void onErased(String tenant, boolean remote) {
        if (remote) {
            erased.add(tenant);
        }
        holdsDeleted.set(true);
        reloadAtNextPoll();
    }

    @Override
    public void onRewound(Problem problem) {
        RegistryLog.get().log(System.Logger.Level.WARNING, problem.message());
        untoldLoss.set(problem);
        reloadAtNextPoll();
    }

    @Override
    public void onSteps(List<SkillVersion> versions, boolean remote) {
        if (versions.stream().anyMatch(version -> version.status() == SkillVersion.Status.PURGED)) {
            holdsDeleted.set(true);
            reloadAtNextPoll();
        }
        synchronized (untold) {
            for (SkillVersion version : contexts.isEmpty() ? List.<SkillVersion>of() : versions) {
                untold.add(new Step(++steps, version, remote ? null : Thread.currentThread()));
            }
        }
    }

    /** Has the registry serve all steps so far, and then queues their events. */
    void serveAndTell(Cause cause) {
        long last;
        Set<String> changed;
        synchronized (untold) {
            last = steps;
            changed = untold.stream()
                    .filter(step -> Histories.changesWhatIsServed(step.version()))
                    .map(Step::tenant)
                    .collect(Collectors.toSet());
        }
        Problem loss = untoldLoss.getAndSet(null);
        boolean deleted = holdsDeleted.getAndSet(false);
        boolean all = reloadIsDue.getAndSet(false) || deleted || loss != null;
        List<SourceContext> followers = List.copyOf(contexts.values());
        Set<String> late = new HashSet<>(changed);
        try {
            Set<String> slow = new HashSet<>();
            contexts.forEach((scope, context) -> {
                if (all || changed.stream().anyMatch(tenant -> tenant.isEmpty() == (scope != SkillScope.TENANT))) {
                    slow.addAll(context.changed(cause, tenant -> all || changed.contains(tenant)));
                }
            });
            late.retainAll(slow);
            for (String tenant : followers.isEmpty() ? List.<String>of() : List.copyOf(erased)) {
                if (erased.remove(tenant)) {
                    TenantErasure.of(followers.get(0).registry()).orElseThrow().erasedElsewhere(tenant);
                }
            }
            files.trim(this::servedFiles, deleted);
            if (deleted) {
                log.dropListings();
            }
        } catch (RuntimeException | Error e) {
            holdsDeleted.compareAndSet(false, deleted);
            reloadAtNextPoll();
            throw e;
        } finally {
            followers.stream()
                    .findFirst()
                    .map(context -> context.registry().events())
                    .ifPresent(events -> {
                        if (loss != null) {
                            events.add(
                                    List.of(() -> listeners.tell(listener -> listener.onRewound(loss))),
                                    Cause.BACKGROUND);
                        }
                        tell(last, late, events);
                    });
        }
    }

    /** Another replica's step that is not served yet waits for the next poll, and so do that tenant's later ones. */
    private void tell(long last, Set<String> late, EventQueue events) {
        synchronized (untold) {
            untold.removeIf(step -> {
                boolean due = step.serial() <= last
                        && (!late.contains(step.tenant())
                                || Thread.currentThread().equals(step.caller()));
                if (due) {
                    events.add(
                            List.of(() ->
                                    listeners.tell(listener -> listener.onStep(step.version(), step.caller() == null))),
                            step.caller());
                }
                return due;
            });
        }
        events.deliver();
    }

    private Stream<Manifest.File> servedFiles() {
        return log.tenants().stream()
                .map(log::histories)
                .flatMap(histories -> Stream.concat(
                        histories.allReleased().manifest().all(Manifest.File.class).values().stream(),
                        histories.allStaged().stream().flatMap(version -> version.storedFiles().stream())));
    }

    /** Is called once for each of the two sources. The first call starts the polling. */
    synchronized Subscription follow(SkillScope scope, SourceContext context) {
        if (contexts.values().stream().anyMatch(other -> !other.registry().equals(context.registry()))
                || contexts.putIfAbsent(scope, context) != null) {
            throw new IllegalStateException("A repository serves one registry. Build another on the same store.");
        }
        if (scope == SkillScope.TENANT) {
            TenantErasure.of(context.registry())
                    .orElseThrow()
                    .setRepository(tenant -> new Deletion(this, tenant).eraseTenant());
        }
        if (contexts.size() == 1) {
            context.start(
                    poll,
                    () -> poll.repeat(
                            context.registry().settings().workers(),
                            "skills-repository",
                            false,
                            () -> read(this::catchUp, Cause.BACKGROUND)));
        }
        return () -> {
            contexts.clear();
            synchronized (untold) {
                untold.clear();
            }
            files.close();
        };
    }

    /** Reads the store now, for {@link Registry#reload()}. */
    void refresh() {
        read(
                () -> {
                    catchUp();
                    files.recheck();
                },
                Cause.CALLER);
    }

    /** Also finishes a purge or an erasure whose replica has died. */
    private void catchUp() {
        log.catchUp();
        contexts.values().stream()
                .findFirst()
                .ifPresent(context ->
                        log.sweep(context.registry().settings().clock().instant()));
    }

    private void read(Runnable reading, Cause cause) {
        try {
            reading.run();
            poll.succeeded();
        } catch (RuntimeException | Error e) {
            poll.failed(e instanceof StateStoreException ? String.valueOf(e.getMessage()) : Text.reason(e), null);
        }
        serveAndTell(cause);
    }

    void reloadAtNextPoll() {
        reloadIsDue.set(true);
    }

    /** The count is part of the source's change token, so the next reload lists again although nothing was released. */
    void noteFailedListing() {
        failedListings.incrementAndGet();
        reloadAtNextPoll();
    }

    int failedListings() {
        return failedListings.get();
    }

    /** Returns why the store cannot be read, while that is so. */
    Optional<String> failure() {
        return poll.failure();
    }

    Map<String, String> status() {
        Map<String, String> status =
                new LinkedHashMap<>(Map.of("store", settings.store().description()));
        poll.status().lastSuccess().ifPresent(time -> status.put("lastPoll", time.toString()));
        failure().ifPresent(why -> status.put("failure", why));
        return status;
    }
}
