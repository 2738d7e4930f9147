package io.skillregistry.internal.source;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;

/** Spreads work over the cores, on threads that end before the call returns. */
public final class Parallel {

    private static final int BATCH = 16;
    private static final int MAX_THREADS = 8;

    private Parallel() {}

    /** Returns the results in the order of the items. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        AtomicInteger next = new AtomicInteger();
        Callable<Boolean> drain = () -> {
            for (int from = next.getAndAdd(BATCH); from < items.size(); from = next.getAndAdd(BATCH)) {
                for (int i = from; i < Math.min(from + BATCH, items.size()); i++) {
                    results.setPlain(i, work.apply(items.get(i)));
                }
            }
            return true;
        };
        int threads =
                items.size() <= 2 * BATCH ? 1 : Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
        List<FutureTask<Boolean>> tasks = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            tasks.add(new FutureTask<>(drain));
            if (i > 0) {
                new Thread(tasks.get(i), "skills-load").start();
            }
        }
        tasks.get(0).run();
        tasks.forEach(Parallel::await);
        List<R> list = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            list.add(results.getPlain(i));
        }
        return list;
    }

    private static void await(Future<?> task) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    task.get();
                    return;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof Error error) {
                        throw error;
                    }
                    throw e.getCause() instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
