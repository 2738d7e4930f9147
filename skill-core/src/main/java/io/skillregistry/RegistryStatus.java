package io.skillregistry;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a registry's loading and store were doing at one moment. Immutable; nothing here fails. */
public final class RegistryStatus {

    private final Instant lastReload;
    private final long reloadCount;
    private final Duration totalReloadTime;
    private final String store;
    private final @Nullable String storeFailure;

    RegistryStatus(
            Instant lastReload,
            long reloadCount,
            Duration totalReloadTime,
            String store,
            @Nullable String storeFailure) {
        this.lastReload = lastReload;
        this.reloadCount = reloadCount;
        this.totalReloadTime = totalReloadTime;
        this.store = store;
        this.storeFailure = storeFailure;
    }

    /** Returns when the roots were last scanned, whether or not anything had changed. */
    public Instant lastReload() {
        return lastReload;
    }

    /** Returns how many scans have run, the first load included. */
    public long reloadCount() {
        return reloadCount;
    }

    /** Returns the time that all those scans took. */
    public Duration totalReloadTime() {
        return totalReloadTime;
    }

    /** Returns where the states are kept. */
    public String store() {
        return store;
    }

    /** Returns why the store could not be read, while the registry runs on its last good states. */
    public Optional<String> storeFailure() {
        return Optional.ofNullable(storeFailure);
    }
}
