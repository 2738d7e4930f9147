package io.skillregistry;

import java.util.List;
import java.util.Optional;

/**
 * What one reload did, by sorted full name.
 *
 * @param added the names that are new
 * @param changed the names whose content has changed, or that now come from another folder
 * @param removed the names that are gone
 * @param tenant the tenant whose own skills these are; empty for the skills that all share
 */
public record CatalogChange(List<String> added, List<String> changed, List<String> removed, Optional<String> tenant) {

    /** Copies the lists. */
    public CatalogChange {
        added = List.copyOf(added);
        changed = List.copyOf(changed);
        removed = List.copyOf(removed);
    }

    @Override
    public String toString() {
        return added.size() + " added, " + changed.size() + " changed, " + removed.size() + " removed";
    }
}
