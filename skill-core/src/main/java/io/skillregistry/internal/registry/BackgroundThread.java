package io.skillregistry.internal.registry;

import java.util.concurrent.ThreadFactory;

/**
 * A daemon thread that does the registry's own work, such as polling. It never calls a listener: the changes that it
 * notices are queued for another thread, so that a slow listener cannot stop the work.
 */
public final class BackgroundThread extends Thread {

    private BackgroundThread(String name, Runnable work) {
        // It outlives the request that happens to start it, so it inherits none of that thread's locals.
        super(null, work, name, 0, false);
        setDaemon(true);
    }

    public static ThreadFactory factory(String name) {
        return work -> new BackgroundThread(name, work);
    }

    static boolean isCurrent() {
        return Thread.currentThread() instanceof BackgroundThread;
    }
}
