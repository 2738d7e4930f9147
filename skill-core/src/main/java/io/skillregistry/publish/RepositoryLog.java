package io.skillregistry.publish;

import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads the store's log into {@link Histories}, and is the one way to write to that log.
 *
 * <p>A writer reads to the end of the log, decides on what it finds there, and appends under the next number. If another
 * replica took that number first, it starts again. So every decision was made on the whole history, and a crash leaves
 * either a whole entry or none.
 */
final class RepositoryLog {

    /** Is given each version as it stood after each step of an entry, in the order of the log, while the lock is held. */
    interface StepListener {
        void onSteps(List<SkillVersion> steps, boolean remote);
    }

    private static final int WAIT_SECONDS = 30;

    /** The histories by tenant, and how far into the log they go. */
    private static final class Position {
        final Map<String, Histories> histories = new ConcurrentHashMap<>();
        long number;
        String hash = "";
    }

    private final RepositoryStore store;
    private final StoredContent.Reader reader;
    private final StepListener listener;
    private final Runnable onReplaced;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile Position position;

    /**
     * Reads the whole log.
     *
     * @param listener hears of each later entry
     * @param onReplaced is run when the log has turned out to be another one, as after a restore from a backup
     */
    RepositoryLog(RepositoryStore store, StoredContent.Reader reader, StepListener listener, Runnable onReplaced) {
        this.store = store;
        this.reader = reader;
        this.listener = listener;
        this.onReplaced = onReplaced;
        this.position = readFromStart();
    }

    /** Returns one tenant's histories, or the shared ones for {@code ""}, without asking the store. */
    Histories histories(String tenant) {
        Histories known = position.histories.get(tenant);
        return known != null ? known : new Histories();
    }

    /** Like {@link #histories}, after taking up what other replicas have written. */
    Histories latest(String tenant) {
        catchUp();
        return histories(tenant);
    }

    Set<String> tenants() {
        return position.histories.keySet();
    }

    /** Takes up what other replicas have written. */
    void catchUp() {
        locked(() -> {
            readNewEntries();
            return true;
        });
    }

    /**
     * Appends the changes that a function decides on. It may be asked several times, and may throw to refuse.
     *
     * @param result picks the value to return from the histories as this write left them
     */
    <T> T write(
            String tenant,
            String actor,
            Instant time,
            Function<Histories, List<LogEntry.Change>> decide,
            Function<Histories, T> result) {
        return locked(() -> {
            for (long start = System.nanoTime(); ; ) {
                readNewEntries();
                List<LogEntry.Change> changes = decide.apply(histories(tenant));
                if (changes.isEmpty()) {
                    return result.apply(histories(tenant));
                }
                byte[] entry = new LogEntry(position.hash, tenant, actor, time, changes).toBytes();
                if (StoreCall.run(store, () -> store.append(position.number + 1, ContentDigest.sha256(entry), entry))) {
                    listener.onSteps(apply(position, entry), false);
                    return result.apply(histories(tenant));
                }
                if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(WAIT_SECONDS)) {
                    throw busy();
                }
            }
        });
    }

    private void readNewEntries() {
        Optional<List<byte[]>> entries = StoreCall.run(store, () -> store.entriesAfter(position.number, position.hash));
        if (entries.isEmpty()) {
            position = readFromStart();
            onReplaced.run();
        }
        for (byte[] entry : entries.orElse(List.of())) {
            listener.onSteps(apply(position, entry), true);
        }
    }

    private Position readFromStart() {
        Position fresh = new Position();
        StoreCall.run(store, () -> store.entriesAfter(0, "")).orElseThrow().forEach(entry -> apply(fresh, entry));
        return fresh;
    }

    /** Applies the next entry. A damaged one stops the reading, since skipping it could serve a withdrawn version. */
    private List<SkillVersion> apply(Position at, byte[] bytes) {
        try {
            LogEntry entry = LogEntry.parse(bytes);
            if (!entry.previous().equals(at.hash)) {
                throw new IllegalArgumentException("the entry before it was changed or removed");
            }
            String hash = ContentDigest.sha256(bytes);
            List<SkillVersion> steps = at.histories
                    .computeIfAbsent(entry.tenant(), tenant -> new Histories())
                    .apply(entry, hash, content -> StoredContent.of(content, reader));
            at.number++;
            at.hash = hash;
            return steps;
        } catch (RuntimeException e) {
            throw new StateStoreException(
                    "Entry " + (at.number + 1) + " of the skill repository's log in " + store.description()
                            + " cannot be read (" + Text.reason(e) + "). Restore the log from a backup.",
                    e);
        }
    }

    private <T> T locked(Supplier<T> work) {
        try {
            if (!lock.tryLock(WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw busy();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StateStoreException("The thread was interrupted, so nothing has changed.", e);
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    private StateStoreException busy() {
        return new StateStoreException(
                "The skill repository in " + store.description() + " has been busy for " + WAIT_SECONDS
                        + " s, so nothing has changed. Check it, and try again.",
                null);
    }
}
