package io.skillregistry.internal.registry;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.catalog.LoadSettings;
import io.skillregistry.internal.content.Unpacker;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.States;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest snapshot, and replaces it. A change is stored first, then swapped in, and then told to listeners.
 *
 * <p>Locks are taken in the order reload, store, swap. A slow scan therefore holds up no write. Readers take none of
 * the three.
 */
final class RegistryWriter {

    private final Settings settings;
    private final StoreAccess store;
    private final LoadSettings loading;
    private final TenantCache tenants;
    private final Pins pins = new Pins(this::cleanUp);
    private final EventDispatcher events = new EventDispatcher();
    private final Search search = new Search(() -> snapshot().catalog().shared());
    private final Object swapLock = new Object();
    private final Finder finder;
    private volatile Head head;

    /**
     * What the last swap published. There are too many tenants to copy their states and skills at each swap, so the head
     * carries just the ones that the swap changed. A reader then sees them together with the base, even while the maps
     * that hold them are still being updated.
     */
    private record Head(
            Snapshot base, Map<StateScope, ? extends Map<String, SkillState>> states, Map<Tenant, Catalog> catalogs) {}

    /** Reads the states. There are no skills until {@link #start}. */
    RegistryWriter(Settings settings) {
        this.settings = settings;
        this.finder = new Finder(settings);
        this.store = new StoreAccess(settings);
        this.loading = settings.loadSettings(new Unpacker());
        this.tenants = new TenantCache(
                settings.roots().stream()
                        .filter(root -> root.scope() == SkillScope.TENANT)
                        .toList(),
                loading,
                settings.tenantCache(),
                pins,
                this::cleanUp);
        this.head = new Head(base(Catalog.EMPTY, store.states().shared()), Map.of(), Map.of());
    }

    /** Serves the skills of the first load. That is no change, so nobody is told. */
    void start(Catalog shared) {
        head = new Head(base(shared, snapshot().layers()), Map.of(), Map.of());
        finder.warm(snapshot());
    }

    private Snapshot base(Catalog catalog, Layers layers) {
        return new Snapshot(new TenantCatalog(catalog, Catalog.EMPTY, List.of(search)), layers, null);
    }

    Snapshot snapshot() {
        return head.base();
    }

    /** Returns the snapshot with a tenant on top. It throws if that tenant's states or skills are not known. */
    @SuppressWarnings("ReferenceEquality") // Each swap makes a new head.
    Snapshot snapshot(StateScope scope) {
        if (scope.tenantId().isEmpty()) {
            return snapshot();
        }
        store.requireReadable(scope);
        Tenant tenant = tenants.get(scope.tenantId().get());
        while (true) {
            Head seen = head;
            Catalog skills = seen.catalogs().getOrDefault(tenant, tenant.catalog());
            Map<String, SkillState> own = Objects.requireNonNullElse(
                    seen.states().get(scope), store.states().at(scope));
            if (seen == head) {
                return tenant.over(seen.base(), skills, own);
            }
        }
    }

    StoreAccess store() {
        return store;
    }

    LoadSettings loading() {
        return loading;
    }

    TenantCache tenants() {
        return tenants;
    }

    Finder finder() {
        return finder;
    }

    Pins pins() {
        return pins;
    }

    EventDispatcher events() {
        return events;
    }

    /** Stores a state under a full name, or clears it if it is null. */
    void write(String fullName, @Nullable SkillState state, StateScope scope) {
        String actor = Objects.requireNonNullElse(settings.actor().get(), "");
        try {
            store.write(scope, fullName, state, actor, update -> swap(null, Map.of(), update, scope));
        } finally {
            events.deliver();
        }
    }

    /** Takes up what others stored. It is called on a background thread, whose events need no delivering. */
    void poll() {
        store.read(Duration.ofSeconds(30), update -> swap(null, Map.of(), update, null));
    }

    /** Serves skills that a reload has read, with the states as they are now. Call {@link #finishReload} after it. */
    void serve(Catalog shared, Map<Tenant, Catalog> tenantSkills, Duration storeWait) {
        store.read(storeWait, update -> swap(shared, tenantSkills, update, null));
    }

    /** Does what follows a reload and must not hold its lock. */
    void finishReload() {
        search.retry();
        finder.warm(snapshot());
        events.deliver();
        cleanUp();
    }

    /** Deletes the unpacked folders that no catalog and no request in flight has any use for. */
    private void cleanUp() {
        loading.unpacker().cleanUp(() -> {
            List<Catalog> inUse = new ArrayList<>(pins.catalogs());
            inUse.add(snapshot().catalog().shared());
            tenants.all().forEach(tenant -> inUse.add(tenant.loaded()));
            return inUse.stream().flatMap(Catalog::listings);
        });
    }

    /**
     * Publishes the next snapshot, and queues its events.
     *
     * @param shared null if the shared skills were not read
     * @param written the scope that this registry's own write named, if the update holds one
     */
    private void swap(
            @Nullable Catalog shared,
            Map<Tenant, Catalog> tenantSkills,
            States.@Nullable Update update,
            @Nullable StateScope written) {
        synchronized (swapLock) {
            Snapshot base = snapshot();
            Catalog before = base.catalog().shared();
            Catalog after = shared == null ? before : shared;
            boolean reloaded = !after.equals(before);
            if (reloaded || (update != null && update.touchesShared())) {
                base = base(after, update == null ? base.layers() : update.shared());
                // They are out of date, and would keep the old catalog alive.
                tenants.all().forEach(Tenant::forgetSnapshot);
            }
            head = new Head(base, update == null ? Map.of() : update.changed(), tenantSkills);

            List<States.Step> steps = update == null ? List.of() : update.commit();
            List<Event> told = new ArrayList<>();
            if (reloaded) {
                addReload(after.since(before), null, told);
            }
            tenantSkills.forEach((tenant, skills) -> addReload(tenant.serve(skills), tenant.id(), told));
            for (States.Step step : steps) {
                change(step, step.remote() || written == null ? step.scope() : written)
                        .ifPresent(change -> told.add(new Event.StateChanged(change)));
            }
            events.enqueue(told);
        }
    }

    private static void addReload(Catalog.Difference difference, @Nullable String tenant, List<Event> events) {
        if (!difference.isEmpty()) {
            events.add(new Event.Reloaded(difference, tenant));
        }
    }

    private Optional<StateChange> change(States.Step step, StateScope scope) {
        // Loading a tenant here would make every replica read every tenant that any of them writes.
        Catalog own = scope.tenantId().map(tenants::loaded).orElse(Catalog.EMPTY);
        TenantCatalog catalog = new TenantCatalog(snapshot().catalog().shared(), own, List.of());
        Definition skill = catalog.getByAnyName(step.name());
        if (skill == null
                && !step.offSwitch()
                && scope.tenantId().isEmpty()
                && tenants.all().stream().noneMatch(tenant -> tenant.loaded().get(step.name()) != null)) {
            return Optional.empty();
        }
        SkillState previous =
                skill == null ? step.before().state(step.name(), true) : catalog.state(skill, step.before());
        SkillState current = skill == null ? step.after().state(step.name(), true) : catalog.state(skill, step.after());
        // The entry may be stored under a former name, but listeners know the skill by its present one.
        States.Step named = new States.Step(
                step.scope(),
                skill == null ? step.name() : skill.fullName(),
                step.before(),
                step.after(),
                step.offSwitch(),
                step.actor(),
                step.time(),
                step.remote());
        return previous == current && !step.offSwitch()
                ? Optional.empty()
                : Optional.of(ApiAccess.get().stateChange(named, previous, current, scope));
    }

    void close() {
        finder.close();
        loading.unpacker().close();
    }
}
