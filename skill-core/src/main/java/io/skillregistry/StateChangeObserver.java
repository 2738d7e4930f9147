package io.skillregistry;

/** Hears state changes from the registry's one observer slot, on the terms of a {@link RegistryListener}. */
@FunctionalInterface
public interface StateChangeObserver {

    /** Called on the thread that made or noticed the change. What it throws is logged and harms nobody. */
    void onStateChange(StateChange change);
}
