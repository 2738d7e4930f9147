package io.skillregistry.internal.runtime;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The pool that background work runs on, and the scheduler that says when. The scheduler only hands work to the pool.
 * By default both start a daemon thread when there is work and end it a second later, so neither is ever shut down.
 */
public final class Workers {

    private final Executor pool;
    private final ScheduledExecutorService scheduler;

    /** Takes the application's own, or null for the default. */
    public Workers(@Nullable Executor pool, @Nullable ScheduledExecutorService scheduler) {
        this.pool = pool != null
                ? pool
                : new ThreadPoolExecutor(
                        0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), Worker::new);
        this.scheduler = scheduler != null ? scheduler : newScheduler();
    }

    private static ScheduledExecutorService newScheduler() {
        ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1, Worker::new);
        scheduler.setKeepAliveTime(1, TimeUnit.SECONDS);
        scheduler.allowCoreThreadTimeOut(true);
        scheduler.setRemoveOnCancelPolicy(true);
        return scheduler;
    }

    private static final class Worker extends Thread {
        static final String IDLE = "skills-worker";

        Worker(Runnable work) {
            // It outlives the request that happens to start it, so it inherits none of that thread's locals.
            super(null, work, IDLE, 0, false);
            setDaemon(true);
        }
    }

    /** Starts work that nobody waits for. What it throws is logged. A default thread has the name meanwhile. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every failure is logged.
    public void start(String name, Runnable work) {
        execute(name, work);
    }

    /** Like {@link #start}, for a caller that watches for the end or may cancel. */
    public Future<?> execute(String name, Runnable work) {
        return submit(name, () -> {
            try {
                work.run();
            } catch (Throwable e) {
                RegistryLog.failure(name, "failed", e);
            }
            return true;
        });
    }

    /** Starts work whose outcome the caller gets from {@link #await}, also if no thread can be had for it. */
    public <T> Future<T> submit(String name, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(() -> {
            rename(name);
            try {
                return work.call();
            } finally {
                rename(Worker.IDLE);
            }
        });
        try {
            pool.execute(task);
            return task;
        } catch (RuntimeException | OutOfMemoryError noThread) {
            RegistryLog.failure(name, "could not be started", noThread);
            return CompletableFuture.failedFuture(noThread);
        }
    }

    private static void rename(String name) {
        if (Thread.currentThread() instanceof Worker worker) {
            worker.setName(name);
        }
    }

    /** Waits for work until a deadline. If the wait ends first, the work is interrupted. */
    public static <T> T await(Future<T> work, Duration limit)
            throws ExecutionException, TimeoutException, InterruptedException {
        try {
            return work.get(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
        } finally {
            work.cancel(true);
        }
    }

    Future<?> schedule(Duration delay, Runnable handOver) {
        return scheduler.schedule(handOver, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    }
}
