package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.load.Root;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tenants in recent use. Their states are not kept here, and are never evicted. */
final class TenantCache {

    private final List<Root> roots;
    private final Settings settings;
    private final SkillSearch search;
    private final Pins pins;
    private final Runnable afterEviction;
    private final Map<String, Tenant> byLastUse = new LinkedHashMap<>(16, 0.75f, true);

    TenantCache(Settings settings, SkillSearch search, Pins pins, Runnable afterEviction) {
        this.roots = settings.roots().stream()
                .filter(root -> root.scope() == SkillScope.TENANT)
                .toList();
        this.settings = settings;
        this.search = search;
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
            tenant = byLastUse.computeIfAbsent(
                    id, key -> new Tenant(id, roots, new Loader(id, settings.load()), search));
            if (byLastUse.size() <= settings.tenantCache()) {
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

    void remove(String id) {
        synchronized (this) {
            byLastUse.remove(id);
        }
        afterEviction.run();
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
