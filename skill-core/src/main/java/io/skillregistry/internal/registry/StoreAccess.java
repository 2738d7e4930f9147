package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.state.States;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Calls the state store, one call at a time, has what it reported swapped in, and remembers how that went. */
final class StoreAccess {

    /** While a store hangs, callers would otherwise queue without end, each for the sum of the timeouts before it. */
    private static final Duration WAIT = Duration.ofSeconds(30);

    final Poll poll;

    private final Settings settings;
    private final StateStore store;
    private final Snapshots snapshots;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile @Nullable String readFailure;
    private volatile Instant lastGoodRead;

    /** Reads the states for the first time. It throws if the shared ones are not known, as a guess could turn skills on. */
    StoreAccess(Settings settings, Snapshots snapshots) {
        this.settings = settings;
        this.store = settings.store();
        this.snapshots = snapshots;
        // It does not back off, because an off switch must arrive as soon as the store is back.
        this.poll = new Poll(
                "store",
                store.pollInterval().orElse(Objects.requireNonNullElse(settings.watch(), Duration.ZERO)),
                1,
                settings.clock());
        call(store::read).commit();
        snapshots.states.requireReadable(StateScope.USER);
        snapshots.states.requireReadable(StateScope.PROJECT);
        this.lastGoodRead = settings.clock().instant();
        recordOutcome();
    }

    /** Stores one state, or clears it if it is null. For the application's own write, deliver the events afterwards. */
    void write(StateScope scope, String name, @Nullable SkillState state, Cause cause) {
        String actor = cause == Cause.CALLER
                ? Objects.requireNonNullElse(settings.actor().get(), "")
                : "";
        lockForWrite();
        try {
            StateScope stored = store.storedAs(scope);
            States.Update update = call(copy -> store.write(stored, name, state, actor, copy));
            update.apply(
                    stored,
                    new States.Write(scope, name, state, actor, settings.clock().instant(), false));
            snapshots.swap(null, Map.of(), Optional.of(update), cause);
            recordOutcome();
        } finally {
            lock.unlock();
        }
    }

    /** Takes up what others have stored. */
    void read() {
        readAndServe(null, Map.of(), WAIT, Cause.BACKGROUND);
    }

    /** Serves new skills with freshly read states, or with the last ones if the store fails or is busy for the whole wait. */
    void readAndServe(@Nullable Catalog skills, Map<Tenant, Catalog> tenantSkills, Duration wait, Cause cause) {
        if (!tryLock(wait)) {
            snapshots.swap(skills, tenantSkills, Optional.empty(), cause);
            return;
        }
        try {
            snapshots.swap(skills, tenantSkills, tryRead(), cause);
            recordOutcome();
        } finally {
            lock.unlock();
        }
    }

    private Optional<States.Update> tryRead() {
        try {
            States.Update update = call(store::read);
            readFailure = null;
            lastGoodRead = settings.clock().instant();
            return Optional.of(update);
        } catch (RuntimeException | Error e) {
            readFailure = explain(e).getMessage();
            return Optional.empty();
        }
    }

    void eraseHistory(StateScope tenant) {
        lockForWrite();
        try {
            call(copy -> store.eraseHistory(tenant));
        } finally {
            lock.unlock();
        }
    }

    /** Returns what the store reported during a call. */
    private States.Update call(Consumer<StateStore.Copy> call) {
        States.Update update = snapshots.states.update();
        try {
            call.accept(update);
            return update;
        } catch (RuntimeException e) {
            throw explain(e);
        }
    }

    private StateStoreException explain(Throwable e) {
        return e instanceof StateStoreException known
                ? known
                : new StateStoreException("The state store (" + store.description() + ") failed: " + Text.reason(e), e);
    }

    private void lockForWrite() {
        if (!tryLock(WAIT)) {
            throw new StateStoreException(
                    Thread.currentThread().isInterrupted()
                            ? "The thread was interrupted before its write, so nothing has changed."
                            : "The state store (" + store.description() + ") has been busy for " + WAIT.toSeconds()
                                    + " s, so nothing has changed. Check it, and try again.",
                    null);
        }
    }

    private boolean tryLock(Duration wait) {
        try {
            return lock.tryLock(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Tells the poll what is damaged in the store, or else why its last read failed. */
    private void recordOutcome() {
        String damage = snapshots.states.problems(StateScope.PROJECT).stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .map(States::describe)
                .collect(Collectors.joining("\n"));
        Optional.ofNullable(damage.isEmpty() ? readFailure : damage)
                .ifPresentOrElse(why -> poll.failed(why, null), poll::succeeded);
    }

    /** Returns the store's problems: for a tenant's scope its own, and for any other all. */
    List<Problem> problems(StateScope viewer) {
        List<Problem> problems = snapshots.states.problems(viewer);
        String failure = readFailure;
        if (failure != null && viewer.tenantId().isEmpty()) {
            problems.add(Problem.of(Problem.Severity.ERROR, URI.create("property:skills.store"), 0, failure));
        }
        return problems;
    }

    Instant lastGoodRead() {
        return lastGoodRead;
    }
}
