package io.skillregistry.shell;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The limit on commands at once. A running command cannot be asked to make room, so a tenant gets another slot only while
 * more are free than it holds. Of those that wait, the tenant that holds fewest comes first.
 */
final class CommandSlots {

    private record Waiter(Optional<String> tenant, Thread thread) {}

    private final int slots;
    private final List<Optional<String>> running = new ArrayList<>();
    private final List<Waiter> waiting = new ArrayList<>();

    CommandSlots(int slots) {
        this.slots = slots;
    }

    /** Returns false if no slot came before the deadline, which is a {@link System#nanoTime}. */
    synchronized boolean acquire(@Nullable String tenant, long deadline) throws InterruptedException {
        Waiter me = new Waiter(Optional.ofNullable(tenant), Thread.currentThread());
        waiting.add(me);
        try {
            while (!isNext(me)) {
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            running.add(me.tenant());
            return true;
        } finally {
            waiting.remove(me);
            notifyAll();
        }
    }

    private boolean isNext(Waiter me) {
        int free = slots - running.size();
        return waiting.stream()
                .filter(waiter -> free > (waiter.tenant().isPresent() ? held(waiter) : 0))
                .min(Comparator.comparingInt(this::held))
                .equals(Optional.of(me));
    }

    private int held(Waiter waiter) {
        return Collections.frequency(running, waiter.tenant());
    }

    synchronized void release(@Nullable String tenant) {
        Optional<String> owner = Optional.ofNullable(tenant);
        running.remove(owner);
        // It has had its turn, so its other commands go to the back.
        waiting.sort(Comparator.comparing(waiter -> waiter.tenant().equals(owner)));
        notifyAll();
    }
}
