package io.skillregistry;

import org.jspecify.annotations.Nullable;

/**
 * A skill could not be found, read or changed; the message says why and what to do. Thrown on the caller's thread, and
 * leaves the registry as it was.
 */
public class SkillException extends RuntimeException {

    /** Makes one with no cause. */
    public SkillException(String message) {
        super(message);
    }

    /** Makes one with a cause. */
    public SkillException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
