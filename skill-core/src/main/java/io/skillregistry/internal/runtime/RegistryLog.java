package io.skillregistry.internal.runtime;

import org.jspecify.annotations.Nullable;

/** The registry's log. */
public final class RegistryLog {

    private RegistryLog() {}

    /** Looks the logger up at each use, because finding the back end would slow a first load that has nothing to say. */
    public static System.Logger get() {
        return System.getLogger("io.skillregistry.Registry");
    }

    public static void info(String message) {
        get().log(System.Logger.Level.INFO, message);
    }

    /** Logs a failure that the caller goes on from. It never throws, even while memory is too short to log. */
    public static void failure(String who, String what, @Nullable Throwable cause) {
        try {
            get().log(System.Logger.Level.WARNING, who + " " + what, cause);
        } catch (OutOfMemoryError ignored) {
            // Ending the caller's work would be worse than losing this line.
        }
    }
}
