package io.skillregistry.internal.runtime;

import io.skillregistry.RegistryStatus;
import io.skillregistry.RegistryStatus.Failure;
import io.skillregistry.SkillException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Work that is done again and again, and how that has gone. It runs at an interval ({@link #repeat}) or on demand
 * ({@link #runSoon}). The work says how it went through {@link #succeeded} and {@link #failed}, and what it throws counts
 * as a failure. Each failure in a row doubles the wait, up to a limit. Safe for any number of threads.
 */
public final class Poll {

    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    private final String name;
    private final Duration interval;
    private final int backOff;
    private final Clock clock;

    // This object's lock guards the rest.
    private Duration patience = Duration.ofMinutes(1);
    private @Nullable Instant lastSuccess;
    private @Nullable Failure lastFailure;
    private Instant lastEnd;
    private int failures;
    private int repeating;
    private boolean running;
    private boolean wanted;

    /**
     * Starts with no runs.
     *
     * @param backOff the longest wait after failures, in intervals
     */
    public Poll(String name, Duration interval, int backOff, Clock clock) {
        this.name = name;
        this.interval = interval;
        this.backOff = backOff;
        this.clock = clock;
        this.lastEnd = clock.instant();
    }

    /** Returns a poll for work that is done on demand. After a failure it is due in a second, and at most in a minute. */
    public static Poll onDemand(String name, Clock clock) {
        return new Poll(name, Duration.ofMillis(500), 120, clock);
    }

    /** Lets a run take this much longer than a minute before it counts as stuck. */
    public synchronized void allow(Duration more) {
        patience = patience.plus(more);
    }

    public void succeeded() {
        succeeded(clock.instant());
    }

    public synchronized void succeeded(Instant time) {
        if (failures > 0) {
            RegistryLog.info("Skill Registry's " + name + " works again.");
        }
        failures = 0;
        lastSuccess = time;
        lastEnd = clock.instant();
    }

    /** Records a failure, and logs it if it is the first in a row. Calls that were under way together count as one. */
    public synchronized void failed(String reason, @Nullable Throwable cause) {
        if (failures == 0) {
            RegistryLog.failure("Skill Registry's " + name, "failed, and goes on with what it had. " + reason, cause);
        }
        if (failures == 0 || repeating > 0 || isDue()) {
            failures++;
            lastEnd = clock.instant();
        }
        lastFailure = new Failure(clock.instant(), reason);
    }

    /** Returns false during the wait that follows a failure. */
    public synchronized boolean isDue() {
        return failures == 0 || !clock.instant().isBefore(lastEnd.plus(delay()));
    }

    /** Returns the wait before the next run. */
    synchronized Duration delay() {
        return interval.multipliedBy(Math.min(backOff, 1L << Math.min(failures, 30)));
    }

    /** Returns why the last run failed, if it did. */
    public synchronized Optional<String> failure() {
        return Optional.ofNullable(failures == 0 ? null : lastFailure).map(Failure::reason);
    }

    public synchronized RegistryStatus.Poll status() {
        boolean stuck = repeating > 0
                && !interval.isZero()
                && clock.instant().isAfter(lastEnd.plus(delay()).plus(patience));
        return new RegistryStatus.Poll(
                name,
                Optional.ofNullable(lastSuccess),
                Optional.ofNullable(lastFailure),
                failure()
                        .or(() -> Optional.ofNullable(
                                stuck ? "No run has finished since " + lastEnd + ". It hangs." : null)));
    }

    private void run(Runnable work) {
        try {
            work.run();
        } catch (Throwable e) {
            failed(e instanceof SkillException ? String.valueOf(e.getMessage()) : Text.reason(e), e);
        }
    }

    /** Runs the work in the background if it is due. Asked for during a run, it runs once more after that. */
    public synchronized void runSoon(Workers workers, String thread, Runnable work) {
        wanted = true;
        if (!running && isDue()) {
            running = true;
            Future<?> run = workers.execute(thread, () -> {
                while (takeWanted()) {
                    run(work);
                }
            });
            if (running && run.isDone()) {
                running = false;
                failed("No thread could be started.", null);
            }
        }
    }

    private synchronized boolean takeWanted() {
        running = wanted && isDue();
        wanted = false;
        return running;
    }

    /**
     * Runs the work after each interval, until the result is closed. An interval of zero never ends.
     *
     * @param atOnce whether to run it now as well
     */
    public Subscription repeat(Workers workers, String thread, boolean atOnce, Runnable work) {
        synchronized (this) {
            repeating++;
            lastEnd = clock.instant();
        }
        Loop loop = new Loop(workers, thread, work);
        if (atOnce) {
            loop.start();
        } else {
            loop.scheduleNext();
        }
        return loop;
    }

    private final class Loop implements Subscription {
        private final Workers workers;
        private final String thread;
        private final Runnable work;
        private Future<?> next = CompletableFuture.completedFuture(true);
        private Future<?> current = next;
        private volatile @Nullable Thread runner;
        private boolean closed;

        Loop(Workers workers, String thread, Runnable work) {
            this.workers = workers;
            this.thread = thread;
            this.work = work;
        }

        synchronized void scheduleNext() {
            if (!closed && !interval.isZero()) {
                // The wait varies by a tenth, so that replicas drift apart.
                Duration delay = delay();
                next.cancel(false);
                next = workers.schedule(
                        delay.minus(delay.dividedBy(100)
                                .multipliedBy(ThreadLocalRandom.current().nextInt(10))),
                        this::start);
            }
        }

        synchronized void start() {
            if (!closed) {
                current = workers.execute(thread, () -> {
                    runner = Thread.currentThread();
                    try {
                        run(work);
                    } finally {
                        runner = null;
                        scheduleNext();
                    }
                });
                if (current.isDone()) {
                    scheduleNext();
                }
            }
        }

        /** Lets a run in progress finish first, because an interrupt would make its reads fail and be reported as problems. */
        @Override
        public void close() {
            Future<?> last;
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
                next.cancel(false);
                last = current;
            }
            try {
                if (!Thread.currentThread().equals(runner)) {
                    Workers.await(last, STOP_WAIT);
                }
            } catch (ExecutionException | TimeoutException e) {
                RegistryLog.failure(thread, "did not end by itself", e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            synchronized (Poll.this) {
                repeating--;
            }
        }
    }
}
