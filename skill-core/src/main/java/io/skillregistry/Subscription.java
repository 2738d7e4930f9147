package io.skillregistry;

/** A listener's place in a registry. Safe to close from any thread, and more than once. */
public interface Subscription extends AutoCloseable {

    /** Removes the listener. Never fails. */
    @Override
    void close();
}
