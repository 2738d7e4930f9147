package io.skillregistry.internal.registry;

import io.skillregistry.CatalogChange;
import io.skillregistry.SkillState;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Loader;
import io.skillregistry.internal.catalog.Root;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.state.Layers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tenants in recent use, each with its own skills and its latest snapshot. States are not here, and never evicted. */
final class TenantCache {

    private final Map<String, Tenant> cached = new ConcurrentHashMap<>();
    private final List<Root> roots;
    private final Loader loader;
    private final int capacity;
    private final Runnable afterEviction;

    TenantCache(List<Root> roots, Loader loader, int capacity, Runnable afterEviction) {
        this.afterEviction = afterEviction;
        this.roots = roots;
        this.loader = loader;
        this.capacity = capacity;
    }

    /** Returns a tenant. Its first user reads its skills, and only that tenant's other users wait. */
    Tenant get(String id) {
        Tenant tenant = cached.get(id);
        if (tenant == null) {
            tenant = cached.computeIfAbsent(id, Tenant::new);
            while (cached.size() > capacity) {
                cached.values().stream()
                        .min(Comparator.comparingLong(each -> each.used))
                        .ifPresent(oldest -> cached.remove(oldest.id));
                afterEviction.run();
            }
        }
        tenant.used = System.nanoTime();
        return tenant;
    }

    /** Reads the cached tenants' skills again, and returns those that differ. Nobody sees them before {@link Tenant#take}. */
    Map<Tenant, Catalog> reload(Predicate<Root> readAgain) {
        Map<Tenant, Catalog> changed = new HashMap<>();
        for (Tenant tenant : roots.isEmpty() ? List.<Tenant>of() : cached.values()) {
            Catalog fresh = tenant.reload(readAgain);
            if (!fresh.equals(tenant.catalog())) {
                changed.put(tenant, fresh);
            }
        }
        return changed;
    }

    /** Returns a tenant's own skills if they are loaded, without reading anything. */
    Catalog loaded(String id) {
        Tenant tenant = cached.get(id);
        return Objects.requireNonNullElse(tenant == null ? null : tenant.catalog, Catalog.EMPTY);
    }

    List<Catalog> catalogs() {
        return cached.keySet().stream().map(this::loaded).toList();
    }

    /** Lets go of snapshots that are out of date, which would otherwise keep old catalogs alive. */
    void forgetSnapshots() {
        for (Tenant tenant : cached.values()) {
            tenant.snapshot = null;
        }
    }

    final class Tenant {
        private final String id;
        private final Loader own;
        private final Search search = new Search(this::catalog);
        private volatile long used = System.nanoTime();
        private volatile @Nullable Catalog catalog;
        private volatile @Nullable Snapshot snapshot;

        private Tenant(String id) {
            this.id = id;
            this.own = loader.forTenant(id);
        }

        Catalog catalog() {
            Catalog known = catalog;
            return known != null ? known : load();
        }

        private synchronized Catalog load() {
            Catalog known = catalog;
            if (known == null) {
                known = own.load(roots);
                catalog = known;
            }
            return known;
        }

        private synchronized Catalog reload(Predicate<Root> readAgain) {
            load();
            search.retry();
            return own.load(roots, readAgain);
        }

        Optional<CatalogChange> take(Catalog fresh) {
            Catalog.Difference difference = fresh.since(catalog());
            catalog = fresh;
            return difference.isEmpty()
                    ? Optional.empty()
                    : Optional.of(ApiAccess.get().catalogChange(difference, id));
        }

        /** Returns the base snapshot with this tenant on top; the base itself if the tenant adds nothing. */
        @SuppressWarnings("ReferenceEquality") // Each of these is replaced when it changes.
        Snapshot over(Snapshot base, Catalog skills, Map<String, SkillState> states) {
            if (skills == Catalog.EMPTY && states.isEmpty()) {
                return base;
            }
            Layers shared = base.layers();
            Snapshot known = snapshot;
            if (known == null
                    || known.catalog().own() != skills
                    || known.catalog().shared() != base.catalog().shared()
                    || known.layers().tenant() != states
                    || known.layers().project() != shared.project()
                    || known.layers().user() != shared.user()) {
                List<Search> searches = new ArrayList<>(base.catalog().searches());
                if (!skills.all().isEmpty()) {
                    searches.add(search);
                }
                known = new Snapshot(
                        new TenantCatalog(base.catalog().shared(), skills, searches), shared.withTenant(states), null);
                snapshot = known;
            }
            return known;
        }
    }
}
