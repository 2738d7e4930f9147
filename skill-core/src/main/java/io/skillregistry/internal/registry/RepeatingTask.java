package io.skillregistry;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs a task again and again on its own thread, until it is closed. */
final class Ticker {

    private static final long STOP_MILLIS = 5000;

    private final CountDownLatch stop = new CountDownLatch(1);
    private final Thread thread;

    Ticker(String name, Duration interval, Runnable task) {
        thread = new Thread(() -> run(interval, task), name);
        thread.setDaemon(true);
        thread.start();
    }

    private void run(Duration interval, Runnable task) {
        try {
            while (!stop.await(interval.toNanos(), TimeUnit.NANOSECONDS)) {
                try {
                    task.run();
                } catch (RuntimeException | LinkageError e) {
                    Events.log().log(
                            System.Logger.Level.WARNING,
                            Thread.currentThread().getName() + " failed, and will try again",
                            e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Lets a run in progress finish first: an interrupt would make its reads fail and be reported as problems. */
    void close() {
        stop.countDown();
        if (!thread.equals(Thread.currentThread())) {
            try {
                thread.join(STOP_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            thread.interrupt();
        }
    }
}
