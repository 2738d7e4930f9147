package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.RegistryListener;
import io.skillregistry.StateChangeObserver;
import io.skillregistry.Subscription;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells listeners of changes in order, with no lock held. A writer takes a batch while it holds the swap lock, and waits
 * for that batch after letting go, so each change is delivered on the thread that made it.
 */
final class EventDispatcher {

    /** One writer's changes, and their place in the order. */
    record Batch(long number, List<Consumer<RegistryListener>> events) {}

    private final List<Registration> listeners = new CopyOnWriteArrayList<>();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition advanced = lock.newCondition();
    private final Map<Thread, Queue<Batch>> delivering = new ConcurrentHashMap<>();
    private volatile @Nullable StateChangeObserver observer;
    private long issued;
    private long serving;

    /** Its own object, so that one listener added twice is removed once by each subscription. */
    private final class Registration implements Subscription {
        final RegistryListener listener;

        Registration(RegistryListener listener) {
            this.listener = listener;
        }

        @Override
        public void close() {
            listeners.remove(this);
        }
    }

    /** Asked for at each use: finding the logging back end would slow a first load that has nothing to say. */
    static System.Logger log() {
        return System.getLogger("io.skillregistry.Registry");
    }

    Subscription add(RegistryListener listener) {
        Registration registration = new Registration(requireNonNull(listener));
        listeners.add(registration);
        return registration;
    }

    void observer(@Nullable StateChangeObserver observer) {
        this.observer = observer;
    }

    /** Call under the swap lock, and always {@link #deliver} the result. */
    Batch queue(List<Consumer<RegistryListener>> events) {
        return new Batch(events.isEmpty() ? -1 : issued++, events);
    }

    void deliver(Batch batch) {
        if (batch.events().isEmpty()) {
            return;
        }
        Queue<Batch> own = delivering.get(Thread.currentThread());
        if (own != null) {
            // A listener wrote: its changes follow the one being delivered.
            own.add(batch);
            return;
        }
        own = new ArrayDeque<>(List.of(batch));
        delivering.put(Thread.currentThread(), own);
        try {
            for (Batch next = own.poll(); next != null; next = own.poll()) {
                await(next);
                next.events().forEach(this::tell);
                advance();
            }
        } finally {
            delivering.remove(Thread.currentThread());
        }
    }

    private void await(Batch batch) {
        lock.lock();
        try {
            while (serving != batch.number()) {
                advanced.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    private void advance() {
        lock.lock();
        try {
            serving++;
            advanced.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private void tell(Consumer<RegistryListener> event) {
        StateChangeObserver slot = observer;
        if (slot != null) {
            tell(slot::onStateChange, event);
        }
        for (Registration registration : listeners) {
            tell(registration.listener, event);
        }
    }

    private static void tell(RegistryListener listener, Consumer<RegistryListener> event) {
        try {
            event.accept(listener);
        } catch (Throwable e) {
            // Even an Error: a batch that never ended would stop every later write.
            log().log(System.Logger.Level.WARNING, "A skill listener failed; the change stands", e);
        }
    }
}
