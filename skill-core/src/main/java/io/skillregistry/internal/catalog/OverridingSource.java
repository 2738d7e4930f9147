package io.skillregistry.internal.catalog;

/** A source that may ask to win against the other roots of its scope. */
public interface OverridingSource {

    boolean overridesOtherRoots();
}
