package io.skillregistry;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The process-wide registry for programs without Spring. Safe for any number of threads. */
public final class DefaultRegistry {

    private static final AtomicReference<@Nullable Registry> CURRENT = new AtomicReference<>();

    private DefaultRegistry() {}

    /**
     * Builds the process-wide registry, and closes the one it replaces.
     *
     * @throws StateStoreException if the states cannot be read; the earlier registry then stays
     */
    public static Registry initialize(RegistryBuilder builder) {
        Registry registry = builder.build();
        Registry replaced = CURRENT.getAndSet(registry);
        if (replaced != null) {
            replaced.close();
        }
        return registry;
    }

    /** Returns the process-wide registry or, before there is one, a new empty registry that touches no file. */
    public static Registry get() {
        return getIfInitialized().orElseGet(() -> Registry.builder().inMemory().build());
    }

    /** Returns the process-wide registry, if there is one. */
    public static Optional<Registry> getIfInitialized() {
        return Optional.ofNullable(CURRENT.get());
    }

    /** Puts a test's registry in place. Closes nothing. */
    public static void set(Registry registry) {
        CURRENT.set(requireNonNull(registry));
    }

    /** Forgets the process-wide registry, after a test. Closes nothing. */
    public static void reset() {
        CURRENT.set(null);
    }
}
