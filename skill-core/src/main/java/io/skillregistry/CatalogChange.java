package io.skillregistry;

import io.skillregistry.internal.catalog.Catalog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The skills that one reload added, changed and removed, by sorted full name. Immutable; nothing here fails. */
public final class CatalogChange {

    private final List<String> added;
    private final List<String> changed;
    private final List<String> removed;
    private final @Nullable String tenant;

    CatalogChange(Catalog.Difference difference, @Nullable String tenant) {
        this.added = List.copyOf(difference.added());
        this.changed = List.copyOf(difference.changed());
        this.removed = List.copyOf(difference.removed());
        this.tenant = tenant;
    }

    /** Returns the names that are new. */
    public List<String> added() {
        return added;
    }

    /** Returns the names whose content has changed, or that now come from another folder. */
    public List<String> changed() {
        return changed;
    }

    /** Returns the names that are gone. */
    public List<String> removed() {
        return removed;
    }

    /** Returns the tenant whose own skills these are; empty for the skills that all share. */
    public Optional<String> tenant() {
        return Optional.ofNullable(tenant);
    }

    @Override
    public String toString() {
        return added.size() + " added, " + changed.size() + " changed, " + removed.size() + " removed";
    }
}
