package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.state.States;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Calls the state store, one call at a time, and remembers how that went. */
final class StoreAccess {

    /** While a store hangs, writers would otherwise queue without end, each for the sum of the timeouts before it. */
    private static final Duration WRITE_WAIT = Duration.ofSeconds(30);

    private final StateStore store;
    private final Clock clock;
    private final States states;
    private final Poll poll;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile @Nullable String readFailure;
    private volatile Instant lastGoodRead;

    /** Reads the states for the first time. It throws if the shared ones are not known, as a guess could turn skills on. */
    StoreAccess(Settings settings, Function<String, List<String>> entriesWith) {
        this.store = settings.store();
        this.clock = settings.clock();
        this.states = new States(settings.defaults(), clock, entriesWith);
        // It does not back off, because an off switch must arrive as soon as the store is back.
        this.poll = new Poll(
                "store",
                store.pollInterval().orElse(Objects.requireNonNullElse(settings.watch(), Duration.ZERO)),
                1,
                clock);
        States.Update update = states.update();
        try {
            store.read(update);
        } catch (RuntimeException e) {
            throw explain(e);
        }
        update.commit();
        requireReadable(StateScope.USER);
        requireReadable(StateScope.PROJECT);
        this.lastGoodRead = clock.instant();
        noteOutcome();
    }

    Poll poll() {
        return poll;
    }

    private void noteOutcome() {
        failure().ifPresentOrElse(why -> poll.failed(why, null), poll::succeeded);
    }

    States states() {
        return states;
    }

    /** Throws if a scope's states are damaged and there are no last good ones to go on with. */
    void requireReadable(StateScope scope) {
        Problem damage = states.unreadable(scope).orElse(null);
        if (damage != null) {
            throw new StateStoreException(describe(damage), null);
        }
    }

    /** Stores one state, and hands all that the store reported to {@code apply} before the next call can begin. */
    void write(StateScope scope, String name, @Nullable SkillState state, String actor, Consumer<States.Update> apply) {
        if (!lock(WRITE_WAIT)) {
            throw new StateStoreException(
                    Thread.currentThread().isInterrupted()
                            ? "The thread was interrupted before its write, so nothing has changed."
                            : "The state store (" + store.description() + ") has been busy for "
                                    + WRITE_WAIT.toSeconds() + " s, so nothing has changed. Check it, and try again.",
                    null);
        }
        try {
            StateScope stored = store.storedAs(scope);
            States.Update update = states.update();
            try {
                store.write(stored, name, state, actor, update);
            } catch (RuntimeException e) {
                throw explain(e);
            }
            update.own(stored, name, state, actor);
            apply.accept(update);
            noteOutcome();
        } finally {
            lock.unlock();
        }
    }

    /** Reads the store, and hands the news to {@code apply}: null if it failed, or stayed busy for the whole wait. */
    void read(Duration wait, Consumer<States.@Nullable Update> apply) {
        if (!lock(wait)) {
            apply.accept(null);
            return;
        }
        try {

            States.Update update = states.update();
            try {
                store.read(update);
                readFailure = null;
                lastGoodRead = clock.instant();
            } catch (RuntimeException | Error e) {
                readFailure = explain(e).getMessage();
                update = null;
            }
            apply.accept(update);
            noteOutcome();
        } finally {
            lock.unlock();
        }
    }

    void eraseHistory(StateScope tenant) {
        lock.lock();
        try {
            store.eraseHistory(tenant);
        } catch (RuntimeException e) {
            throw explain(e);
        } finally {
            lock.unlock();
        }
    }

    private boolean lock(Duration wait) {
        try {
            return lock.tryLock(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private StateStoreException explain(Throwable e) {
        return e instanceof StateStoreException known
                ? known
                : new StateStoreException("The state store (" + store.description() + ") failed: " + Text.reason(e), e);
    }

    /** Returns the store's problems: all of them, or only those that one tenant may see. */
    List<Problem> problems(@Nullable StateScope tenant) {
        List<Problem> problems = states.problems(scope -> tenant == null || scope.equals(tenant));
        String failure = readFailure;
        if (failure != null && tenant == null) {
            problems.add(Problem.of(Problem.Severity.ERROR, URI.create("property:skills.store"), 0, failure));
        }
        return problems;
    }

    /** Returns what is damaged in the store, or else why its last read failed. */
    private Optional<String> failure() {
        String damage = states.problems(scope -> true).stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .map(StoreAccess::describe)
                .collect(Collectors.joining("\n"));
        return damage.isEmpty() ? Optional.ofNullable(readFailure) : Optional.of(damage);
    }

    Instant lastGoodRead() {
        return lastGoodRead;
    }

    static String describe(Problem problem) {
        return Text.place(problem.location(), problem.line()) + ": " + problem.message();
    }
}
