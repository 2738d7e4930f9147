package io.skillregistry.publish;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.LiveRegistry;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One process's side of a repository, which every {@link SkillRepository#forTenant tenant's view} of it shares.
 *
 * <p>Every step takes one way, whether this replica wrote it or found it in the log. The log reports it to {@link
 * #onSteps}. It then waits until {@link #reloadAndNotify} has had the registry read the {@link ReleasedSource}, and only
 * then joins the registry's events.
 */
final class Replica {

    /** One step's event. The caller is the thread that took the step and will deliver it, or null for the event thread. */
    private record Event(
            long serial,
            SkillVersion version,
            boolean remote,
            @Nullable Thread caller) {
        String tenant() {
            return version.tenant().orElse("");
        }
    }

    final Listeners<SkillRepository.Listener> listeners = new Listeners<>();
    final FileLists fileLists = new FileLists();
    final RepositorySettings settings;
    final StoredFiles files;
    final RepositoryLog log;
    final Poll poll;

    /** Tests whether the operator lets a name in, for each source under review. */
    final Map<String, Predicate<String>> allowedNames = new ConcurrentHashMap<>();

    /** Counts the times that the log has lost entries. */
    final AtomicInteger rewinds = new AtomicInteger();

    /** In the order of the log. Its lock guards it and the serial number. */
    private final List<Event> pendingEvents = new ArrayList<>();

    private long serial;

    /** The registry's side of the shared source, and of the tenants'. */
    private final Map<SkillScope, SourceContext> contexts = new ConcurrentHashMap<>();

    private final AtomicBoolean reloadIsDue = new AtomicBoolean();

    /** Set while this replica may hold copies of something that was purged or erased. */
    private final AtomicBoolean holdsDeleted = new AtomicBoolean();

    /** The tenants that other replicas have erased, and that this one's registry has yet to drop. */
    private final Set<String> erased = ConcurrentHashMap.newKeySet();

    private final AtomicReference<@Nullable Problem> pendingRewind = new AtomicReference<>();

    Replica(RepositorySettings settings) {
        this.settings = settings;
        this.files = new StoredFiles(settings.store(), this::reloadAtNextPoll);
        this.log = new RepositoryLog(settings.store(), this);
        // It does not back off, because a withdrawal must arrive as soon as the store is back.
        this.poll = new Poll("repository", settings.pollInterval(), 1, Clock.systemUTC());
        poll.succeeded();
    }

    /** Returns the registry that serves the shared versions, or the tenants'. */
    LiveRegistry registry(SkillScope scope) {
        SourceContext context = contexts.get(scope);
        if (context == null) {
            throw new IllegalStateException("No open registry serves these skills. Pass the repository's "
                    + (scope == SkillScope.TENANT ? "tenantSource()" : "source()") + " to RegistryBuilder.addSource.");
        }
        return context.registry();
    }

    private Optional<LiveRegistry> anyRegistry() {
        return contexts.values().stream().findFirst().map(SourceContext::registry);
    }

    /** Returns the scope in which a tenant's versions are served, or the shared ones for {@code ""}. */
    static SkillScope scope(String tenant) {
        return tenant.isEmpty() ? SkillScope.PROJECT : SkillScope.TENANT;
    }

    /** Returns the registry's current actor, at work on a tenant's skills or on the shared ones for {@code ""}. */
    Caller caller(String tenant) {
        LiveRegistry registry = registry(scope(tenant));
        return new Caller(
                this,
                registry,
                tenant,
                requireNonNullElse(registry.settings().actor().get(), ""),
                Cause.CALLER);
    }

    /** Returns whether the versions from a source under review earn grants, as that source's own skills would. */
    boolean trusts(String source) {
        return !source.isEmpty()
                && anyRegistry()
                        .map(SourceContext::trustedPublishers)
                        .orElse(Set.of())
                        .contains(source);
    }

    // The log calls the next four in its order, while it holds its lock.

    /** Is given each version as it stood after each step of an entry, and the entry's writer unless it was found in the log. */
    void onSteps(List<SkillVersion> versions, @Nullable Caller writer) {
        Thread waiting = writer != null && writer.cause() == Cause.CALLER ? Thread.currentThread() : null;
        if (versions.stream().anyMatch(version -> version.status() == SkillVersion.Status.PURGED)) {
            holdsDeleted.set(true);
        }
        synchronized (pendingEvents) {
            for (SkillVersion version : contexts.isEmpty() ? List.<SkillVersion>of() : versions) {
                pendingEvents.add(new Event(++serial, version, writer == null, waiting));
            }
        }
    }

    void onErased(String tenant, boolean remote) {
        if (remote) {
            erased.add(tenant);
        }
        holdsDeleted.set(true);
    }

    /** Until the sweep, a reader such as an evaluation could still fetch a copy of what was purged. */
    void onSwept() {
        holdsDeleted.set(true);
    }

    /** Is told that the log has lost entries, and so all histories may differ from what they were. */
    void onRewound(Problem problem) {
        RegistryLog.get().log(System.Logger.Level.WARNING, problem.message());
        pendingRewind.set(problem);
        rewinds.incrementAndGet();
    }

    /** Has the registry serve all steps so far, and then queues their events. */
    void reloadAndNotify(Cause cause) {
        long last;
        Set<String> changed;
        synchronized (pendingEvents) {
            last = serial;
            changed = pendingEvents.stream()
                    .filter(event -> Histories.changesWhatIsServed(event.version()))
                    .map(Event::tenant)
                    .collect(Collectors.toSet());
        }
        Problem rewind = pendingRewind.getAndSet(null);
        boolean deleted = holdsDeleted.getAndSet(false);
        boolean all = reloadIsDue.getAndSet(false) || deleted || rewind != null;
        Optional<LiveRegistry> registry = anyRegistry();
        Set<String> unserved = new HashSet<>(changed);
        try {
            Set<String> slow = new HashSet<>();
            contexts.forEach((scope, context) -> {
                if (all || changed.stream().anyMatch(tenant -> scope(tenant) == scope)) {
                    slow.addAll(context.changed(cause, tenant -> all || changed.contains(tenant)));
                }
            });
            unserved.retainAll(slow);
            for (String tenant : List.copyOf(erased)) {
                if (registry.isPresent() && erased.remove(tenant)) {
                    TenantErasure.of(registry.get()).orElseThrow().erasedElsewhere(tenant);
                }
            }
            files.trim(() -> log.allHistories().flatMap(histories -> histories.allServed().stream()), deleted);
            if (deleted) {
                log.locked(() -> fileLists.retain(log.allVersions()));
            }
        } catch (RuntimeException | Error e) {
            holdsDeleted.compareAndSet(false, deleted);
            reloadAtNextPoll();
            throw e;
        } finally {
            registry.ifPresent(open -> deliver(rewind, last, unserved, open.events()));
        }
    }

    /** Another thread's step that is not served yet waits for the next poll, and so do that tenant's later ones. */
    private void deliver(@Nullable Problem rewind, long last, Set<String> unserved, EventQueue queue) {
        if (rewind != null) {
            queue.add(List.of(() -> listeners.tell(listener -> listener.onRewound(rewind))), Cause.BACKGROUND);
        }
        synchronized (pendingEvents) {
            pendingEvents.removeIf(event -> {
                boolean isOwn = Thread.currentThread().equals(event.caller());
                boolean due = event.serial() <= last && (isOwn || !unserved.contains(event.tenant()));
                if (due) {
                    Consumer<SkillRepository.Listener> call = each -> each.onStep(event.version(), event.remote());
                    queue.add(List.of(() -> listeners.tell(call)), event.caller());
                }
                return due;
            });
        }
        queue.deliver();
    }

    /** Is called once for each of the two sources. The first call starts the polling. */
    synchronized Subscription follow(SkillScope scope, SourceContext context) {
        LiveRegistry registry = context.registry();
        if (!anyRegistry().orElse(registry).equals(registry) || contexts.putIfAbsent(scope, context) != null) {
            throw new IllegalStateException("A repository serves one registry. Build another on the same store.");
        }
        if (scope == SkillScope.TENANT) {
            TenantErasure erasure = TenantErasure.of(registry).orElseThrow();
            erasure.setRepository(tenant -> new Deletion(caller(tenant)).eraseTenant());
            erasure.erasedEarlier(log.erasures());
        }
        if (contexts.size() == 1) {
            Runnable check = () -> catchUp(Cause.BACKGROUND);
            context.start(poll, () -> poll.repeat(registry.settings().workers(), "skills-repository", false, check));
        }
        return () -> {
            contexts.clear();
            synchronized (pendingEvents) {
                pendingEvents.clear();
            }
            files.close();
        };
    }

    /**
     * Reads what other replicas have written, and finishes a purge or an erasure whose replica has died. A caller's
     * {@link Registry#reload()} also looks whether damaged files have been restored.
     */
    void catchUp(Cause cause) {
        try {
            log.catchUp();
            anyRegistry()
                    .ifPresent(registry -> log.sweep(registry.settings().clock().instant()));
            if (cause == Cause.CALLER) {
                files.recheck();
            }
            poll.succeeded();
        } catch (RuntimeException | Error e) {
            poll.failed(e instanceof StateStoreException ? String.valueOf(e.getMessage()) : Text.reason(e), null);
        }
        reloadAndNotify(cause);
    }

    void reloadAtNextPoll() {
        reloadIsDue.set(true);
    }
}
