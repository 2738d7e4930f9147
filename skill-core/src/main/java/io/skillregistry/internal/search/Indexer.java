package io.skillregistry.internal.search;

import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillException;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.time.Clock;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest index of one catalog: the shared skills, or one tenant's own. Each is built on a thread of its own, so one tenant's slow source delays no other. Loading this class does not load Lucene.
 */
public final class Indexer {

    private final Supplier<Catalog> latest;
    private final Setup setup;
    private final Poll poll;
    private final ReentrantLock building = new ReentrantLock();
    private volatile @Nullable Index index;

    /** Rebuilds requested and not yet done. A counter, so that a request made during a build is not lost. */
    private final AtomicInteger pendingRebuilds = new AtomicInteger();

    /** What all the indexes of one registry share. Each build stops at its next skill once the registry is closed. */
    public record Setup(Set<Language> languages, Workers workers, Clock clock, AtomicBoolean closed) {}

    /** Takes a supplier of the catalog as it is at present. */
    public Indexer(Supplier<Catalog> latest, Setup setup) {
        this.latest = latest;
        this.setup = setup;
        this.poll = Poll.onDemand("index", setup.clock());
    }

    public RegistryStatus.Poll status() {
        return poll.status();
    }

    @Nullable
    Index index() {
        return index;
    }

    boolean isUpToDate() {
        Index built = index;
        return built != null && pendingRebuilds.get() == 0 && built.isFor(latest.get());
    }

    /** Indexes the latest catalog on this thread, after any build that is under way. */
    public void update() {
        building.lock();
        try {
            if (!isUpToDate()) {
                int answered = pendingRebuilds.get();
                index = new Index(latest.get(), index, SkillAnalyzer.of(setup.languages()), this::checkOpen);
                pendingRebuilds.addAndGet(-answered);
                poll.succeeded();
            }
        } catch (RuntimeException | Error e) {
            checkOpen();
            String why =
                    "The search index could not be built, so new skills are ranked by name and description until it can. "
                            + Text.cut(Text.reason(e), 300);
            poll.failed(why, e);
            throw new SkillException(why, e);
        } finally {
            building.unlock();
        }
    }

    /** Starts to bring it up to date, unless it is already, or its last build has only just failed. */
    public void updateInBackground() {
        if (!setup.closed().get() && !isUpToDate()) {
            poll.runSoon(setup.workers(), "skills-index", () -> {
                try {
                    // The catalog may change meanwhile.
                    while (!isUpToDate()) {
                        update();
                    }
                } catch (SkillException ignored) {
                    // The poll has the failure, or the registry is closed.
                }
            });
        }
    }

    private void checkOpen() {
        if (setup.closed().get()) {
            throw new SkillException("The registry is closed, so it indexes nothing more.");
        }
    }

    /** Has the next build try again to read the bodies that could not be read. */
    public void retry() {
        Index built = index;
        if (built != null && built.lacksBodies()) {
            pendingRebuilds.incrementAndGet();
        }
    }
}
