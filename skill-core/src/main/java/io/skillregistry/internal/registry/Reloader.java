package io.skillregistry.internal.registry;

import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.state.States;
import io.skillregistry.internal.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Reads the roots again, and has what it finds served. One reload runs at a time.
 *
 * <p>Each loaded tenant is read on a thread of its own. A reload waits only briefly for it, so a slow source delays
 * no other tenant. The skills of one that takes longer are served when they arrive.
 */
final class Reloader {

    /** After this long a reload goes on to the next tenant, and the slow one's skills are served when they arrive. */
    private static final Duration SLOW_TENANT = Duration.ofMillis(200);

    /** After this many slow tenants the rest are read all at once, so that together they delay a reload by a second. */
    private static final int SLOW_TENANTS_AWAITED = 5;

    /** A caller who asked for a reload expects to see the result, so it waits this long for a slow tenant. */
    private static final Duration STUCK_TENANT = Duration.ofSeconds(5);

    /** After this long new skills are served without a fresh read of the states, so a write that hangs stops nothing. */
    private static final Duration BUSY_STORE = Duration.ofSeconds(2);

    /** How the scans have gone. */
    record History(Instant last, Instant lastGood, long count, Duration total) {}

    final Poll scans;

    private final Snapshots snapshots;
    private final StoreAccess store;
    private final FolderMarks marks;
    private final Loader loader;
    private final List<Root> roots;
    private final Clock clock;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final Workers workers;
    private final AtomicBoolean lateThreadWaits = new AtomicBoolean();
    private volatile History history;
    private volatile boolean failing;

    Reloader(Settings settings, Snapshots snapshots, StoreAccess store, FolderMarks marks) {
        this.snapshots = snapshots;
        this.store = store;
        this.marks = marks;
        this.loader = new Loader(null, settings.load());
        this.roots = new ArrayList<>(settings.roots());
        this.clock = settings.clock();
        this.workers = settings.workers();
        this.scans = new Poll("scan", Objects.requireNonNullElse(settings.watch(), Duration.ZERO), 1, clock);
        this.history = new History(clock.instant(), clock.instant(), 0, Duration.ZERO);
        roots.removeAll(snapshots.inUse.tenantRoots);
    }

    /** Loads the shared roots for the first time. */
    void start() {
        long start = System.nanoTime();
        snapshots.start(loader.load(roots, root -> true));
        marks.updateShared();
        record(start);
    }

    /** Returns whether the last read of any root failed, for all tenants or for a loaded one. */
    boolean isFailing() {
        return failing || snapshots.inUse.tenants().stream().anyMatch(Tenant::isFailing);
    }

    History history() {
        return history;
    }

    /** Applies an edit to the shared roots, then reloads everything. */
    void edit(Consumer<List<Root>> edit) {
        lock.lock();
        try {
            edit.accept(roots);
        } finally {
            lock.unlock();
        }
        reload(root -> true, tenant -> true, Cause.CALLER, true);
    }

    /**
     * Reads again the roots that pass the test: the shared ones, and those of the loaded tenants that pass theirs.
     *
     * @param awaitSlow whether to wait a little longer for slow tenants, without the lock
     * @return the tenants whose skills are still being read
     */
    Set<String> reload(Predicate<Root> readAgain, Predicate<String> tenants, Cause cause, boolean awaitSlow) {
        Map<Tenant, Future<?>> slow;
        lock.lock();
        try {
            long start = System.nanoTime();
            Catalog shared = loader.load(roots, readAgain);
            failing = loader.failure().isPresent();
            slow = readTenants(readAgain, tenants);
            serve(shared, cause);
            if (roots.stream().allMatch(readAgain)) {
                record(start);
            }
        } finally {
            unlockAndFinish();
        }
        Set<String> late = new HashSet<>();
        slow.forEach((tenant, read) -> {
            if (awaitSlow && await(tenant, read, STUCK_TENANT)) {
                serveTenants(cause);
            } else {
                late.add(tenant.id);
            }
        });
        return late;
    }

    /** Returns the reads that are still going on. */
    private Map<Tenant, Future<?>> readTenants(Predicate<Root> readAgain, Predicate<String> tenants) {
        List<Root> some = snapshots.inUse.tenantRoots.stream().filter(readAgain).toList();
        Map<Tenant, Future<?>> slow = new HashMap<>();
        for (Tenant tenant : some.isEmpty() ? List.<Tenant>of() : snapshots.inUse.tenants()) {
            if (!tenants.test(tenant.id)) {
                continue;
            }
            Future<?> read = tenant.readAgain(some, workers, this::serveLateTenants);
            if (!await(tenant, read, slow.size() < SLOW_TENANTS_AWAITED ? SLOW_TENANT : Duration.ZERO)) {
                slow.put(tenant, read);
            }
        }
        return slow;
    }

    /** Waits until the read has ended or the tenant has been reading for so long, and returns whether it ended. */
    private static boolean await(Tenant tenant, Future<?> read, Duration limit) {
        try {
            read.get(limit.minus(tenant.readingFor()).toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException e) {
            RegistryLog.failure("Tenant " + Text.quote(tenant.id), "could not be reloaded", e);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** One thread that waits for the lock is enough, as it will serve every tenant whose read has ended by then. */
    private void serveLateTenants() {
        if (lateThreadWaits.compareAndSet(false, true)) {
            serveTenants(Cause.BACKGROUND);
        }
    }

    private void serveTenants(Cause cause) {
        lock.lock();
        try {
            lateThreadWaits.set(false);
            serve(snapshots.catalog(), cause);
        } finally {
            unlockAndFinish();
        }
    }

    /** The states are read after the skills, so that a new skill never shows before the state that came with it. */
    private void serve(Catalog shared, Cause cause) {
        Map<Tenant, Catalog> tenants = new HashMap<>();
        for (Tenant tenant : snapshots.inUse.tenants()) {
            tenant.unserved().ifPresent(skills -> tenants.put(tenant, skills));
        }
        boolean changed = !tenants.isEmpty() || !shared.equals(snapshots.catalog());
        // The watcher need not read the store otherwise, as the store has a poll of its own.
        if (changed || cause == Cause.CALLER) {
            store.readAndServe(shared, tenants, BUSY_STORE, cause);
        }
    }

    /** Does what follows a swap and must not hold the lock. */
    private void unlockAndFinish() {
        lock.unlock();
        try {
            marks.updateShared();
            snapshots.search.afterReload(snapshots::shared);
        } finally {
            // Until this thread delivers its events, every later writer waits behind them.
            snapshots.queue.deliver();
        }
        snapshots.inUse.cleanUp();
    }

    private void record(long start) {
        History before = history;
        Instant now = clock.instant();
        String failure = loader.failure().map(States::describe).orElse(null);
        history = new History(
                now,
                failure == null ? now : before.lastGood(),
                before.count() + 1,
                before.total().plusNanos(System.nanoTime() - start));
        if (failure == null) {
            scans.succeeded();
        } else {
            scans.failed(failure, null);
        }
    }
}
