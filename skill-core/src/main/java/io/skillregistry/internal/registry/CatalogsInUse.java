package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.StateScope;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.load.Staged;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The catalogs that are still needed: the shared one, those of the tenants in recent use, and those that requests in
 * flight have pinned. The unpacked folders of any other are deleted. Tenants' states are not kept here, and are never evicted.
 */
final class CatalogsInUse {

    final List<Root> tenantRoots;

    private final Settings settings;
    private final SkillSearch search;
    private final Supplier<Catalog> shared;

    /** This object's lock guards both. A pin that nobody releases is forgotten when it is collected. */
    private final Map<String, Tenant> byLastUse = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Object, List<Catalog>> pins = new WeakHashMap<>();

    CatalogsInUse(Settings settings, SkillSearch search, Supplier<Catalog> shared) {
        this.tenantRoots = settings.roots().stream()
                .filter(root -> root.scope() == SkillScope.TENANT)
                .toList();
        this.settings = settings;
        this.search = search;
        this.shared = shared;
    }

    /** Returns a tenant without reading its skills. A new one may take the place of the longest unused. */
    Tenant tenant(String id) {
        Tenant tenant;
        synchronized (this) {
            tenant = byLastUse.computeIfAbsent(
                    id, key -> new Tenant(id, tenantRoots, new Loader(id, settings.load()), search));
            if (byLastUse.size() <= settings.tenantCache()) {
                return tenant;
            }
            // A tenant in the middle of a request stays. If all are, the cache is over its size until a later call.
            Set<Catalog> pinned = pinned();
            pinned.remove(Catalog.EMPTY);
            byLastUse.values().stream()
                    .filter(other -> !other.id.equals(id) && !pinned.contains(other.loaded()))
                    .findFirst()
                    .ifPresent(oldest -> byLastUse.remove(oldest.id));
        }
        cleanUp();
        return tenant;
    }

    void evict(String tenant) {
        synchronized (this) {
            byLastUse.remove(tenant);
        }
        cleanUp();
    }

    synchronized List<Tenant> tenants() {
        return List.copyOf(byLastUse.values());
    }

    /** Returns a tenant's own skills if they are loaded, without reading anything. Any other scope has none. */
    synchronized Catalog loaded(StateScope scope) {
        return scope.tenantId().map(byLastUse::get).map(Tenant::loaded).orElse(Catalog.EMPTY);
    }

    /** Keeps a view's catalogs for a request. */
    synchronized void pin(Object request, ViewCatalog catalog) {
        pins.put(
                request,
                Stream.concat(Stream.of(catalog.shared(), catalog.own()), catalog.overlay().catalogs().stream())
                        .toList());
    }

    /** Ends a request's pin. If it held a catalog that is not served, the folders that it alone kept are deleted. */
    void release(Object request, StateScope scope) {
        List<Catalog> held;
        synchronized (this) {
            held = pins.remove(request);
        }
        List<Catalog> served = Stream.of(Catalog.EMPTY, shared.get(), loaded(scope))
                .flatMap(each -> Stream.concat(
                        Stream.of(each), Stream.ofNullable(each.staged()).map(Staged::skills)))
                .toList();
        if (held != null && !served.containsAll(held)) {
            cleanUp();
        }
    }

    private synchronized Set<Catalog> pinned() {
        return pins.values().stream().flatMap(List::stream).collect(Collectors.toCollection(HashSet::new));
    }

    Stream<SourceListing> listings() {
        Set<Catalog> inUse = pinned();
        inUse.add(shared.get());
        tenants().forEach(tenant -> inUse.add(tenant.loaded()));
        return inUse.stream().flatMap(Catalog::listings);
    }

    /** Deletes the unpacked folders that no catalog in use has. */
    void cleanUp() {
        settings.load().checkouts().cleanUp(this::listings);
    }
}
