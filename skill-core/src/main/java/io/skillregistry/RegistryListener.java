package io.skillregistry;

/**
 * Hears what changes in a registry.
 *
 * <p>Calls come one at a time and in the order of the changes, on the thread that made or noticed the change, before
 * its write or reload returns. A listener may call the registry, and the changes it causes follow the current one; it
 * must not wait for another thread that writes. What a listener throws is logged and harms nobody.
 */
@FunctionalInterface
public interface RegistryListener {

    /** Called once for each change of an effective state, after it is stored and visible. */
    void onStateChange(StateChange change);

    /** Called when a reload or a plugin call added, changed or removed skills. */
    default void onReload(CatalogChange change) {}
}
