package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.LogEntry.Kind;
import io.skillregistry.publish.RepositoryStore.Head;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Reads the store's log into {@link Histories}, and is the one way to write to that log.
 *
 * <p>A writer reads to the end of the log, decides on what it finds there, and appends under the next number. If another
 * replica took that number first, it starts again. So every decision was made on the whole history, and a crash leaves
 * either a whole entry or none.
 *
 * <p>Deleting takes two entries. The first purges a version or erases a tenant, and is in force at once. The second, the
 * sweep, is appended together with redacting older entries and deleting each file that no version holds. Any replica that
 * finds the first without the second sweeps. A sweep may take files that a writer has stored and not yet named, so that
 * writer stores them again.
 */
final class RepositoryLog {

    private static final int WAIT_SECONDS = 30;

    /** The histories by tenant, and how far into the log they go. */
    private static final class Position {
        final Map<String, Histories> histories = new ConcurrentSkipListMap<>();

        /** The number of the entry that last erased each tenant. */
        final Map<String, Long> erased = new ConcurrentHashMap<>();

        long number;

        /** The hash of the last entry as the store has it, and as the next entry names it. Redacting changes the first. */
        String hash = "";

        String id = "";

        /** The numbers of the last entry that purged or erased, and of the last sweep. */
        volatile long deletion;

        volatile long sweep;

        /** Says what was lost, until someone takes a step. A sweep and what a source does by itself do not count. */
        volatile @Nullable Problem loss;
    }

    private final RepositoryStore store;
    private final Replica replica;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile Position position = new Position();

    /** Reads the whole log. The replica hears only of later steps. */
    RepositoryLog(RepositoryStore store, Replica replica) {
        this.store = store;
        this.replica = replica;
        readFromStart();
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

    Stream<Histories> allHistories() {
        return position.histories.values().stream();
    }

    /** Returns the shared versions, and then those of every tenant in order. */
    Stream<SkillVersion> allVersions() {
        return allHistories().flatMap(histories -> histories.all().stream());
    }

    /** Returns the number of the entry that last erased each tenant. */
    Map<String, Long> erasures() {
        return Map.copyOf(position.erased);
    }

    Optional<Problem> loss() {
        return Optional.ofNullable(position.loss);
    }

    /** Takes up what other replicas have written. */
    void catchUp() {
        locked(this::readNewEntries);
    }

    /**
     * Appends the changes that a function decides on. It may be asked several times, and may throw to refuse.
     *
     * @param storeFiles writes the files that the entry names. It too may be run several times.
     * @param result picks the value to return from the histories as this write left them
     */
    <T> T write(
            Caller caller,
            Runnable storeFiles,
            Function<Histories, List<Change>> decide,
            Function<Histories, T> result) {
        long lastSweep = position.sweep;
        storeFiles.run();
        AtomicReference<T> picked = new AtomicReference<>();
        retry(() -> {
            List<Change> changes = decide.apply(histories(caller.tenant()));
            // A sweep that is not in the log may still have begun, and been cut short by a crash.
            if (!changes.isEmpty() && (position.sweep != lastSweep || needsSweep())) {
                storeFiles.run();
            }
            if (!changes.isEmpty() && !append(caller, changes, Kind.STEPS)) {
                return false;
            }
            picked.set(result.apply(histories(caller.tenant())));
            return true;
        });
        return requireNonNull(picked.get());
    }

    /** Voids all of a tenant's versions. */
    void erase(Caller caller) {
        retry(() -> append(caller, List.of(), Kind.ERASED));
    }

    private boolean append(Caller caller, List<Change> changes, Kind kind) {
        byte[] bytes =
                new LogEntry(position.id, caller.tenant(), caller.actor(), caller.now(), changes, kind, "").toBytes();
        return append(bytes, caller, () -> store.append(position.number + 1, ContentDigest.sha256(bytes), bytes));
    }

    /** Applies an entry if the store takes it. */
    private boolean append(byte[] entry, @Nullable Caller writer, StoreCall<Boolean> call) {
        boolean appended = StoreCall.run(store, call);
        if (appended) {
            apply(position, entry, writer).run();
        }
        return appended;
    }

    private boolean needsSweep() {
        return position.deletion > position.sweep && store.canErase();
    }

    /** Takes out of the store whatever has been purged or erased and is still there. */
    void sweep(Instant time) {
        if (needsSweep()) {
            // Finding them reads the whole log. To do that again after each lost race could lose every race.
            Map<Long, Map<Long, byte[]>> redactionsByDeletion = new HashMap<>();
            retry(() -> !needsSweep()
                    || sweep(time, redactionsByDeletion.computeIfAbsent(position.deletion, same -> redactions())));
        }
    }

    private boolean sweep(Instant time, Map<Long, byte[]> redacted) {
        Set<String> held = new HashSet<>();
        allVersions().forEach(version -> version.storedFiles().forEach(file -> held.add(file.id())));
        byte[] bytes = new LogEntry(position.id, "", "", time, List.of(), Kind.SWEPT, "").toBytes();
        String hash = ContentDigest.sha256(bytes);
        return append(
                bytes, null, () -> store.appendAndErase(position.number + 1, hash, bytes, redacted, held::contains));
    }

    /** Returns the entries to replace, newest first, so that a crash leaves a tenant's history with its start and no gap. */
    private Map<Long, byte[]> redactions() {
        Map<Long, byte[]> redacted = new TreeMap<>(Comparator.reverseOrder());
        Position at = new Position();
        // This ends early if another replica redacts meanwhile. That one has then swept, or has died and left it to the
        // next round.
        boolean whole = readOn(at, bytes -> {
            at.hash = ContentDigest.sha256(bytes);
            if (++at.number <= position.number) {
                LogEntry entry = parse(bytes, at.number);
                boolean isErased = at.number < position.erased.getOrDefault(entry.tenant(), 0L);
                List<Change> left = isErased ? List.of() : withoutPurgedFiles(entry);
                if (!left.equals(entry.changes())) {
                    redacted.put(at.number, entry.redacted(left, at.hash).toBytes());
                }
            }
        });
        return whole ? redacted : redactions();
    }

    private List<Change> withoutPurgedFiles(LogEntry entry) {
        Histories now = histories(entry.tenant());
        return entry.changes().stream()
                .map(step -> now.version(step.name(), step.number()).status() == Status.PURGED ? step.redacted() : step)
                .toList();
    }

    private void readNewEntries() {
        if (!readOn(position, bytes -> apply(position, bytes, null).run())) {
            readFromStart();
        }
    }

    /** Hands over each later entry, for which the caller moves the position. Returns false if the log does not have that. */
    private boolean readOn(Position at, Consumer<byte[]> next) {
        while (true) {
            Optional<List<byte[]>> page = StoreCall.run(store, () -> store.entriesAfter(at.number, at.hash));
            if (page.isEmpty() && at.number == 0) {
                throw StoreCall.failure(store, "gives no log at all.", null);
            }
            if (page.isEmpty() || page.get().isEmpty()) {
                return page.isPresent();
            }
            page.get().forEach(next);
        }
    }

    /**
     * Reads the log anew: at the start, or because its last known entry was redacted, changed or lost. If the log still
     * leads through that entry, the replica hears of the later ones. If not, or if it ends before the store's copy of its
     * last entry, it was rewound.
     */
    private void readFromStart() {
        Position old = position;
        // Read before the log, it can be ahead of it only if entries were lost.
        Head head = StoreCall.run(store, store::head).orElse(new Head(0, new byte[0]));
        Position fresh = new Position();
        List<Runnable> news = new ArrayList<>();
        AtomicBoolean continues = new AtomicBoolean();
        Consumer<byte[]> next = bytes -> {
            Runnable tell = apply(fresh, bytes, null);
            if (head.number() == fresh.number
                    && !ContentDigest.sha256(head.entry()).equals(fresh.id)) {
                throw damaged(fresh.number, "it differs from the copy that was made when it was written", null);
            }
            if (continues.get()) {
                news.add(tell);
            }
            continues.compareAndSet(false, fresh.number == old.number && fresh.id.equals(old.id));
        };
        if (!readOn(fresh, next)) {
            // Another replica is redacting.
            readFromStart();
            return;
        }
        long written = Math.max(head.number(), old.number);
        long found = fresh.number;
        boolean mended = head.number() == found + 1 && putBack(head, fresh.id) && readOn(fresh, next);
        position = fresh;
        news.forEach(Runnable::run);
        if (fresh.number < written || (old.number > 0 && !continues.get())) {
            reportLoss(
                    Problem.Severity.ERROR,
                    "has gone backwards, as after a restore: it had " + written
                            + " entries, and not all of them are among its " + found
                            + ". A version that was withdrawn may be"
                            + " served again, and what was purged or erased may be back. Take the lost steps again.");
        } else if (mended) {
            reportLoss(
                    Problem.Severity.WARNING,
                    "had gone backwards by its last entry, " + written
                            + ". That took a version out of use, so it was put back from a copy.");
        }
    }

    private void reportLoss(Problem.Severity severity, String what) {
        String message = "The skill repository's log in " + store.description() + " " + what;
        Problem loss = Problem.of(severity, VersionSource.LOCATION, 0, message);
        position.loss = loss;
        replica.onRewound(loss);
    }

    /** Appends a lost last entry again, if its loss would bring back what someone has stopped. */
    private boolean putBack(Head copy, String previous) {
        LogEntry entry = parse(copy.entry(), copy.number());
        if (!entry.previous().equals(previous) || !entry.onlyStops()) {
            return false;
        }
        // If this loses a race, another replica has put it back.
        StoreCall.run(store, () -> store.append(copy.number(), ContentDigest.sha256(copy.entry()), copy.entry()));
        return true;
    }

    /**
     * Applies the next entry, and returns how to tell the replica. A damaged one stops the reading, since skipping it
     * could serve a withdrawn version.
     */
    private Runnable apply(Position at, byte[] bytes, @Nullable Caller writer) {
        LogEntry entry = parse(bytes, at.number + 1);
        if (!entry.previous().equals(at.id)) {
            throw damaged(at.number + 1, "the entry before it was changed or removed", null);
        }
        String hash = ContentDigest.sha256(bytes);
        List<SkillVersion> steps;
        try {
            steps = entry.changes().isEmpty()
                    ? List.of()
                    : at.histories
                            .computeIfAbsent(entry.tenant(), tenant -> new Histories())
                            .apply(entry, entry.id(hash), replica);
        } catch (RuntimeException e) {
            throw damaged(at.number + 1, Text.reason(e), e);
        }
        at.number++;
        at.hash = hash;
        at.id = entry.id(hash);
        at.sweep = entry.kind() == Kind.SWEPT ? at.number : at.sweep;
        boolean bySource = !entry.actor().isEmpty()
                && steps.stream().anyMatch(version -> version.content().source().equals(entry.actor()));
        at.loss = bySource || entry.kind() == Kind.SWEPT ? at.loss : null;
        if (entry.kind() == Kind.ERASED) {
            at.histories.remove(entry.tenant());
            at.erased.put(entry.tenant(), at.number);
            at.deletion = at.number;
            return () -> replica.onErased(entry.tenant(), writer == null);
        }
        if (entry.changes().stream().anyMatch(change -> change.action() == Action.PURGED)) {
            at.deletion = at.number;
        }
        return entry.kind() == Kind.SWEPT ? replica::onSwept : () -> replica.onSteps(steps, writer);
    }

    private LogEntry parse(byte[] bytes, long number) {
        try {
            return LogEntry.parse(bytes);
        } catch (JacksonException e) {
            throw damaged(number, "it is cut off, or is not an entry", e);
        } catch (RuntimeException e) {
            throw damaged(number, Text.reason(e), e);
        }
    }

    private StateStoreException damaged(long number, String why, @Nullable Throwable cause) {
        String entry = "Entry " + number + " of the skill repository's log in " + store.description();
        return new StateStoreException(entry + " cannot be read (" + why + "). Restore the log from a backup.", cause);
    }

    /** Reads to the end of the log and makes an attempt, until one returns true. */
    private void retry(BooleanSupplier attempt) {
        locked(() -> {
            long start = System.nanoTime();
            for (readNewEntries(); !attempt.getAsBoolean(); readNewEntries()) {
                if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(WAIT_SECONDS)) {
                    throw busy();
                }
            }
        });
    }

    /** Runs work while no entry is read or written. */
    void locked(Runnable work) {
        try {
            if (!lock.tryLock(WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw busy();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StateStoreException("The thread was interrupted, so nothing has changed.", e);
        }
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    private StateStoreException busy() {
        String what = "has been busy for " + WAIT_SECONDS + " s, so nothing has changed. Check it, and try again.";
        return StoreCall.failure(store, what, null);
    }
}
