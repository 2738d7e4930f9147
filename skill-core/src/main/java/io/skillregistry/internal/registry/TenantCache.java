package io.skillregistry.internal.registry;

import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.LoadSettings;
import io.skillregistry.internal.catalog.Loader;
import io.skillregistry.internal.catalog.Root;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tenants in recent use. Their states are not kept here, and are never evicted. */
final class TenantCache {

    private final List<Root> roots;
    private final LoadSettings loading;
    private final int capacity;
    private final Pins pins;
    private final Runnable afterEviction;
    private final Map<String, Tenant> byLastUse = new LinkedHashMap<>(16, 0.75f, true);

    TenantCache(List<Root> roots, LoadSettings loading, int capacity, Pins pins, Runnable afterEviction) {
        this.roots = roots;
        this.loading = loading;
        this.capacity = capacity;
        this.pins = pins;
        this.afterEviction = afterEviction;
    }

    List<Root> roots() {
        return roots;
    }

    /** Returns a tenant without reading its skills. A new one may take the place of the longest unused. */
    Tenant get(String id) {
        Tenant tenant;
        synchronized (this) {
            tenant = byLastUse.computeIfAbsent(id, key -> new Tenant(id, roots, new Loader(id, loading)));
            if (byLastUse.size() <= capacity) {
                return tenant;
            }
            // A tenant in the middle of a request stays. If all are, the cache is over its size until a later call.
            byLastUse.values().stream()
                    .filter(other -> !other.id().equals(id) && !pins.holds(other.loaded()))
                    .findFirst()
                    .ifPresent(oldest -> byLastUse.remove(oldest.id()));
        }
        afterEviction.run();
        return tenant;
    }

    synchronized List<Tenant> all() {
        return List.copyOf(byLastUse.values());
    }

    /** Returns a tenant's own skills if they are loaded, without reading anything. */
    synchronized Catalog loaded(String id) {
        Tenant tenant = byLastUse.get(id);
        return tenant == null ? Catalog.EMPTY : tenant.loaded();
    }
}
