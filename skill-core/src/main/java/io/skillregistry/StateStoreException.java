package io.skillregistry;

import org.jspecify.annotations.Nullable;

/** States could not be read or written. Thrown on the caller's thread; the states in memory are as they were. */
public final class StateStoreException extends SkillException {

    /** Makes one whose message says where the store is and what to do. */
    public StateStoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
