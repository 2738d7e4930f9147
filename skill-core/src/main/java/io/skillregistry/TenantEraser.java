package io.skillregistry;

import io.skillregistry.internal.registry.TenantErasure;
import java.util.List;

/**
 * Removes all that this library keeps of a tenant: its states, versions, conversation records, working folders and vectors.
 * It never deletes a root, a git repository, chat memory, or a file that another tenant also has. Safe for any number of
 * threads.
 */
public final class TenantEraser {

    /** Something else that keeps tenants' data. Each replica that hears of an erasure calls it, maybe more than once. */
    @FunctionalInterface
    public interface Part {

        /** Deletes what it has of a tenant, and returns a sentence for each thing that it cannot delete. */
        List<String> erase(String tenant);
    }

    private final Registry registry;

    private TenantEraser(Registry registry) {
        this.registry = registry;
    }

    /**
     * Returns an eraser for a registry, its repository, and each agent that is built on it. It first finishes any erasure
     * that a crash cut short, so make it once, at start-up, after the agents.
     */
    public static TenantEraser of(Registry registry, Part... more) {
        TenantErasure.of(registry).ifPresent(erasure -> {
            List.of(more).forEach(erasure::add);
            erasure.resume();
        });
        return new TenantEraser(registry);
    }

    /**
     * Erases a tenant whose requests have stopped. If it throws, call it again.
     *
     * @return a sentence for each thing that remains; none if nothing does
     * @throws IllegalArgumentException if {@link StateScope#tenant} refuses the id
     */
    public List<String> erase(String tenant) {
        return TenantErasure.of(registry).orElseThrow().erase(tenant);
    }
}
