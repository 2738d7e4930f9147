package io.skillregistry.internal.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Delivers all of a registry's events, one at a time and in order, with no lock held.
 *
 * <p>An event is added once its change is served, under the lock that orders such changes. The thread that made the change
 * then calls {@link #deliver}, waits until it is first in the queue, and calls the listeners itself. Background work does
 * not wait: its events are delivered by a thread that exists only while there are some. No event is ever dropped.
 */
public final class EventQueue {

    /** Once this many events wait, the background's further ones are merged where they can be. */
    public static final int MAX_WAITING = 10_000;

    /** One thing that listeners are told. */
    public interface Event {
        void deliver();

        /** Returns what the event is about. Two events with equal subjects can be merged. */
        default Object subject() {
            return new Object();
        }

        /** Returns one event that says the same as this and a later one together. */
        default Event merge(Event later) {
            return later;
        }
    }

    /** The events of one change, or of several once the queue is full. The owner is the thread that delivers them. */
    private record Batch(Object owner, Map<Object, Event> events) {}

    private final Workers workers;

    // This object's lock guards the rest. The batch that is being delivered has left the queue.
    private final Deque<Batch> queue = new ArrayDeque<>();
    private final Map<Object, Integer> batchesByOwner = new HashMap<>();
    private @Nullable Thread delivering;
    private Object deliveringFor = Cause.BACKGROUND;
    private @Nullable Future<?> background;
    private int waiting;

    public EventQueue(Workers workers) {
        this.workers = workers;
    }

    /** Returns whether listeners have fallen so far behind that events are being merged. */
    public synchronized boolean isBehind() {
        return waiting >= MAX_WAITING;
    }

    /** Adds events. For {@link Cause#CALLER}, this thread must call {@link #deliver} after releasing every lock. */
    public void add(List<Event> events, Cause cause) {
        add(events, cause == Cause.CALLER ? Thread.currentThread() : null);
    }

    /** Adds events for a thread that is going to call {@link #deliver}, or for the background if it is null. */
    public synchronized void add(List<Event> events, @Nullable Thread caller) {
        if (events.isEmpty()) {
            return;
        }
        // What a listener causes follows the event that it is hearing of, on the same thread.
        Object owner = caller == null ? Cause.BACKGROUND : caller.equals(delivering) ? deliveringFor : caller;
        boolean merging = owner.equals(Cause.BACKGROUND) && isBehind();
        Batch batch = queue.peekLast();
        if (!merging || batch == null || !batch.owner().equals(owner)) {
            batch = new Batch(owner, new LinkedHashMap<>());
            queue.add(batch);
            batchesByOwner.merge(owner, 1, Integer::sum);
        }
        for (Event event : events) {
            Object key = merging ? event.subject() : new Object();
            Event earlier = batch.events().remove(key);
            batch.events().put(key, earlier == null ? event : earlier.merge(event));
            waiting += earlier == null ? 1 : 0;
        }
        // This is tried at every change, so that one failure to start the thread does not block the queue for good.
        if (batchesByOwner.containsKey(Cause.BACKGROUND) && (background == null || background.isDone())) {
            background = workers.execute("skills-events", () -> deliverAll(Cause.BACKGROUND));
        }
    }

    /** Delivers the events that are this thread's. Those of a listener's own change wait until it returns. */
    public void deliver() {
        synchronized (this) {
            if (Thread.currentThread().equals(delivering)) {
                return;
            }
        }
        deliverAll(Thread.currentThread());
    }

    private void deliverAll(Object owner) {
        for (Batch batch = awaitNext(owner); batch != null; batch = awaitNext(owner)) {
            try {
                batch.events().values().forEach(Event::deliver);
            } finally {
                synchronized (this) {
                    delivering = null;
                    notifyAll();
                }
            }
        }
    }

    /** Takes the owner's next batch when its turn comes, or returns null if it has none. */
    private synchronized @Nullable Batch awaitNext(Object owner) {
        boolean interrupted = false;
        while (batchesByOwner.containsKey(owner) && !mayDeliverFirst(owner)) {
            try {
                wait();
            } catch (InterruptedException e) {
                // Leaving now would block every later event behind this one.
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (!batchesByOwner.containsKey(owner)) {
            background = owner.equals(Cause.BACKGROUND) ? null : background;
            return null;
        }
        Batch batch = queue.removeFirst();
        batchesByOwner.computeIfPresent(batch.owner(), (key, count) -> count == 1 ? null : count - 1);
        waiting -= batch.events().size();
        delivering = Thread.currentThread();
        deliveringFor = owner;
        return batch;
    }

    /** A caller delivers the background's events too if no thread could be had for them, or it would wait for ever. */
    private boolean mayDeliverFirst(Object owner) {
        Object first = queue.getFirst().owner();
        return delivering == null
                && (first.equals(owner)
                        || (first.equals(Cause.BACKGROUND) && (background == null || background.isDone())));
    }
}
