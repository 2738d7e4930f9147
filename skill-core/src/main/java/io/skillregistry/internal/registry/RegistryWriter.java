package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.CatalogChange;
import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.FormerNames;
import io.skillregistry.internal.load.SkillLayers;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.States;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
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

    private final TenantCache tenants;
    private final Pins pins = new Pins(this::cleanUp);
    private final RegistryEvents events = new RegistryEvents();
    private final EventQueue queue;
    private final Search index;
    private final FolderMarks marks = new FolderMarks(this);
    private final Object swapLock = new Object();
    private final SkillSearch search;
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
        this.search = new SkillSearch(settings);
        this.index = search.index(() -> snapshot().catalog().shared());
        this.queue = new EventQueue(settings.workers());
        this.head = new Head(
                base(Catalog.EMPTY, new Layers(Map.of(), Map.of(), Map.of(), settings.defaults())), Map.of(), Map.of());
        this.store = new StoreAccess(settings, this::entriesWith);
        this.tenants = new TenantCache(settings, search, pins, this::cleanUp);
    }

    /** Serves the skills of the first load. That is no change, so nobody is told. */
    void start(Catalog shared) {
        head = new Head(base(shared, store.states().shared()), Map.of(), Map.of());
        search.warm(snapshot());
        marks.updateShared();
    }

    /** Returns the names of the entries that decide a skill's state together with this one. */
    private List<String> entriesWith(String name) {
        TenantCatalog catalog = snapshot().catalog();
        Definition skill = catalog.get(name);
        List<String> entries = new ArrayList<>(catalog.shared().formerNames().entriesWith(name));
        for (String earlier : skill == null
                ? List.<String>of()
                : SkillLayers.earlierNames(skill, snapshot().layers(), catalog::get)) {
            entries.add(earlier);
            SkillLayers.mark(earlier, requireNonNull(skill)).ifPresent(entries::add);
        }
        return entries.stream().distinct().toList();
    }

    private Snapshot base(Catalog catalog, Layers layers) {
        return new Snapshot(new TenantCatalog(catalog, Catalog.EMPTY, List.of(index)), layers, null);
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

    TenantCache tenants() {
        return tenants;
    }

    SkillSearch search() {
        return search;
    }

    Pins pins() {
        return pins;
    }

    RegistryEvents events() {
        return events;
    }

    EventQueue queue() {
        return queue;
    }

    /** Returns the status of the shared index, or of a tenant's if only that one fails. */
    RegistryStatus.Poll indexStatus() {
        return Stream.concat(Stream.of(index), tenants.all().stream().map(Tenant::index))
                .map(each -> each.poll().status())
                .filter(poll -> poll.failure().isPresent())
                .findFirst()
                .orElse(index.poll().status());
    }

    /** Stores a state under a full name, or clears it if it is null. */
    void write(String fullName, @Nullable SkillState state, StateScope scope) {
        String actor = Objects.requireNonNullElse(settings.actor().get(), "");
        try {
            store.write(scope, fullName, state, actor, update -> swap(null, Map.of(), update, scope, Cause.CALLER));
            marks.update(settings.store().storedAs(scope));
        } finally {
            queue.deliver();
        }
    }

    void writeMark(StateScope scope, String mark, @Nullable SkillState state) {
        store.write(scope, mark, state, "", update -> swap(null, Map.of(), update, scope, Cause.BACKGROUND));
    }

    /** Takes up what others stored. */
    void poll() {
        store.read(Duration.ofSeconds(30), update -> swap(null, Map.of(), update, null, Cause.BACKGROUND));
        marks.updateShared();
    }

    /** Serves skills that a reload has read, with the states as they are now. Call {@link #finishReload} after it. */
    void serve(Catalog shared, Map<Tenant, Catalog> tenantSkills, Duration storeWait, Cause cause) {
        store.read(storeWait, update -> swap(shared, tenantSkills, update, null, cause));
    }

    /** Does what follows a reload and must not hold its lock. */
    void finishReload() {
        index.retry();
        marks.updateShared();
        if (Search.isAvailable()) {
            // Even to see whether an index is needed takes longer with more skills.
            settings.workers().start("skills-warm-up", () -> {
                search.warm(snapshot());
            });
        }
        queue.deliver();
        cleanUp();
    }

    /** Deletes the unpacked folders that no catalog and no request in flight has any use for. */
    private void cleanUp() {
        // A request may unpack a replaced version after this, even if there is no folder yet.
        pins.cleanUpAtRelease();
        settings.load().checkouts().cleanUp(() -> {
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
            @Nullable StateScope written,
            Cause cause) {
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
            List<EventQueue.Event> told = new ArrayList<>();
            Consumer<CatalogChange> tell = change -> told.add(new RegistryEvents.Reloaded(events, change));
            after.since(before, Optional.empty()).ifPresent(tell);
            tenantSkills.forEach((tenant, skills) -> tenant.serve(skills).ifPresent(tell));
            for (States.Step step : steps) {
                change(step, step.remote() || written == null ? step.scope() : written)
                        .ifPresent(change -> told.add(new RegistryEvents.StateChanged(events, change)));
            }
            queue.add(told, cause);
        }
    }

    private Optional<StateChange> change(States.Step step, StateScope scope) {
        // Loading a tenant here would make every replica read every tenant that any of them writes.
        Catalog own = scope.tenantId().map(tenants::loaded).orElse(Catalog.EMPTY);
        TenantCatalog catalog = new TenantCatalog(snapshot().catalog().shared(), own, List.of());
        FormerNames names = catalog.shared().formerNames();
        String name = names.presentName(step.name());
        Layers before = names.translate(name, step.before());
        Layers after = names.translate(name, step.after());
        boolean offSwitch = step.offSwitch()
                && (before.project().get(name) == SkillState.DISABLE)
                        != (after.project().get(name) == SkillState.DISABLE);
        Definition skill = catalog.getOrStaged(name);
        if (skill == null
                && !offSwitch
                && scope.tenantId().isEmpty()
                && tenants.all().stream().noneMatch(tenant -> tenant.loaded().get(name) != null)) {
            return Optional.empty();
        }
        SkillState previous = skill == null ? before.state(name, true) : catalog.state(skill, step.before());
        SkillState current = skill == null ? after.state(name, true) : catalog.state(skill, step.after());
        return previous == current && !offSwitch
                ? Optional.empty()
                : Optional.of(
                        new StateChange(name, previous, current, scope, step.actor(), step.time(), step.remote()));
    }
}
