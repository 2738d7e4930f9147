package io.skillregistry;

/**
 * Hears what changes in a registry.
 *
 * <p>Calls come one at a time and in the order of the changes. A change that a write or a reload makes is delivered on
 * the caller's thread, before that call returns. A change that polling or watching notices is delivered on a thread of
 * the registry's, so that a slow listener cannot hold them up. If 10,000 such events wait, further ones about the same
 * skill are merged into one.
 *
 * <p>A listener may call the registry, and the changes that it causes follow the current one. It must not wait for
 * another thread that writes. What a listener throws is logged, and the change stands.
 */
@FunctionalInterface
public interface RegistryListener {

    /** Called once for each change of an effective state, after it is stored and visible. */
    void onStateChange(StateChange change);

    /** Called when a reload or a plugin call added, changed or removed skills. */
    default void onReload(CatalogChange change) {}
}
