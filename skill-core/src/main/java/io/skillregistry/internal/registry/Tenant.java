package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.CatalogChange;
import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.search.Indexer;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.States;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One tenant in recent use, with its own skills and its latest snapshot.
 *
 * <p>Its first request reads its skills. A reload reads them again on another thread, into {@code lastRead}, and they
 * become {@code served} only at the next swap, together with the states that came with them.
 */
final class Tenant {

    final String id;
    final Indexer index;

    private final List<Root> roots;
    private final Loader loader;

    /** Held while the tenant's roots are read. A request waits for it only at the tenant's first use. */
    private final ReentrantLock reading = new ReentrantLock();

    /** The read that has not begun yet, which further requests join. This object's lock guards both. */
    private @Nullable FutureTask<?> nextRead;

    private final Set<Root> rootsToRead = new HashSet<>();

    private volatile @Nullable Long readingSince;
    private volatile @Nullable FailedRead failure;
    private volatile @Nullable Catalog served;
    private volatile @Nullable Catalog lastRead;
    private volatile @Nullable Snapshot snapshot;

    private record FailedRead(long time, String message) {}

    Tenant(String id, List<Root> roots, Loader loader, SkillSearch search) {
        this.index = search.index(this::catalog);
        this.id = id;
        this.roots = roots;
        this.loader = loader;
    }

    /** Returns its own skills, and reads them if this is their first use. */
    Catalog catalog() {
        Catalog known = served;
        return known != null ? known : load();
    }

    /** Returns its own skills if they are loaded, without reading anything. */
    Catalog loaded() {
        return Objects.requireNonNullElse(served, Catalog.EMPTY);
    }

    /** Throws if a root cannot be read, because the tenant would otherwise get the shared skills that it has overridden. */
    private Catalog load() {
        long asked = System.nanoTime();
        reading.lock();
        try {
            // Those who waited for an attempt share its failure, and do not each wait for one of their own.
            if (served == null && (failure == null || failure.time() - asked < 0)) {
                read(root -> true);
            }
            if (served == null) {
                throw new SkillException("The skills of tenant " + Text.quote(id)
                        + " cannot be loaded, so its requests are refused until they can. "
                        + requireNonNull(failure).message());
            }
            return served;
        } finally {
            reading.unlock();
        }
    }

    /** The first read that succeeds is served at once. */
    private void read(Predicate<Root> readAgain) {
        readingSince = System.nanoTime();
        try {
            lastRead = loader.load(roots, readAgain);
            failure = loader.failure()
                    .map(why -> new FailedRead(System.nanoTime(), States.describe(why)))
                    .orElse(null);
            if (served == null && failure == null) {
                served = lastRead;
            }
        } finally {
            readingSince = null;
        }
    }

    /**
     * Has some roots read again, after any read that is in progress. Nobody sees the result before {@link #serve}.
     *
     * @param ifChanged runs after a read that found changes, in case the reload has stopped waiting for it
     */
    synchronized Future<?> readAgain(List<Root> some, Workers workers, Runnable ifChanged) {
        rootsToRead.addAll(some);
        FutureTask<?> read = nextRead;
        if (read == null) {
            FutureTask<?> created = new FutureTask<>(this::readRequestedRoots, true);
            nextRead = created;
            Future<?> started = workers.execute("skills-tenant", () -> {
                created.run();
                if (unserved().isPresent()) {
                    ifChanged.run();
                }
            });
            // It is done already if no thread could be had for it.
            nextRead = started.isDone() ? null : nextRead;
            return started.isDone() ? started : created;
        }
        return read;
    }

    private void readRequestedRoots() {
        reading.lock();
        try {
            Set<Root> requested;
            synchronized (this) {
                requested = Set.copyOf(rootsToRead);
                rootsToRead.clear();
                nextRead = null;
            }
            // A first load that failed is tried again too, or the status would report it until the tenant's next
            // request.
            if (served != null || failure != null) {
                index.retry();
                read(requested::contains);
            }
        } finally {
            reading.unlock();
        }
    }

    /** Returns whether the last read of its roots failed, or the present one has taken over a minute. */
    boolean isFailing() {
        return failure != null || readingFor().toMinutes() > 0;
    }

    /** Returns for how long the read in progress has lasted, or zero if there is none. */
    Duration readingFor() {
        Long since = readingSince;
        return Duration.ofNanos(since == null ? 0 : System.nanoTime() - since);
    }

    /** Returns the skills that were read last, if they are not yet the ones being served. */
    Optional<Catalog> unserved() {
        Catalog current = served;
        return Optional.ofNullable(lastRead).filter(read -> current != null && !read.equals(current));
    }

    /** Starts to serve these skills, and returns how they differ from the previous ones. */
    Optional<CatalogChange> serve(Catalog fresh) {
        Optional<CatalogChange> difference = fresh.since(loaded(), Optional.of(id));
        served = fresh;
        return difference;
    }

    void forgetSnapshot() {
        snapshot = null;
    }

    /** Returns the base snapshot with this tenant on top; the base itself if the tenant adds nothing. */
    @SuppressWarnings("ReferenceEquality") // Each of these is replaced when it changes.
    Snapshot over(Snapshot base, Catalog skills, Map<String, SkillState> states) {
        if (skills == Catalog.EMPTY && states.isEmpty()) {
            return base;
        }
        Layers shared = base.layers();
        Snapshot known = snapshot;
        if (known == null
                || known.catalog().own() != skills
                || known.catalog().shared() != base.catalog().shared()
                || known.layers().tenant() != states
                || known.layers().project() != shared.project()
                || known.layers().user() != shared.user()) {
            known = new Snapshot(
                    new ViewCatalog(base.catalog().shared(), skills, index, Overlay.NONE),
                    shared.withTenant(states),
                    null);
            snapshot = known;
        }
        return known;
    }
}
