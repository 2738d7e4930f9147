package io.skillregistry.internal.catalog;

/** A source that either wins against the other roots of its scope, or loses to every other root of its catalog. */
public interface OverridingSource {

    boolean overridesOtherRoots();
}
