package io.skillregistry.internal.runtime;

/** Why work is being done, which decides the thread that its events are delivered on. */
public enum Cause {
    /** The application asked for it. The events arrive on its thread, before its call returns. */
    CALLER,
    /** A poll noticed it. The events arrive on another thread, so that a slow listener cannot stop the polling. */
    BACKGROUND
}
