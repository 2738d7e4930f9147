package io.skillregistry.internal.registry;

import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.FormerNames;
import io.skillregistry.internal.load.SkillLayers;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.States;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds the latest snapshot, and replaces it. */
final class Snapshots {

    final States states;
    final SkillSearch search;
    final CatalogsInUse inUse;
    final RegistryEvents events = new RegistryEvents();
    final EventQueue queue;

    private final Object swapLock = new Object();
    private volatile Head head;

    /**
     * What the last swap published. There are too many tenants to copy their states and skills at each swap, so the
     * head carries just the ones that the swap changed. A reader then sees them together with the shared snapshot, even while
     * the maps that hold them are still being updated.
     */
    private record Head(
            Snapshot shared, Map<StateScope, Map<String, SkillState>> states, Map<Tenant, Catalog> catalogs) {}

    /** There are no skills until {@link #start}. */
    Snapshots(Settings settings) {
        this.states = new States(settings.defaults(), settings.clock(), this::entriesWith);
        this.search = new SkillSearch(settings, this::catalog);
        this.inUse = new CatalogsInUse(settings, search, this::catalog);
        this.queue = new EventQueue(settings.workers());
        this.head = new Head(snapshot(Catalog.EMPTY, states.shared()), Map.of(), Map.of());
    }

    /** Serves the skills of the first load. That is no change, so there is no event. */
    void start(Catalog shared) {
        head = new Head(snapshot(shared, states.shared()), Map.of(), Map.of());
        search.warmUp(shared());
    }

    private static Snapshot snapshot(Catalog shared, Layers layers) {
        return new Snapshot(new ViewCatalog(shared, Catalog.EMPTY, null, Overlay.NONE), layers, null);
    }

    /** Returns the latest snapshot of what all tenants share. */
    Snapshot shared() {
        return head.shared();
    }

    /** Returns the latest shared skills. */
    Catalog catalog() {
        return shared().catalog().shared();
    }

    /** Returns the latest snapshot, with a tenant on top if the scope is one's. It throws if that tenant's states or skills are not known. */
    @SuppressWarnings("ReferenceEquality") // Each swap makes a new head.
    Snapshot at(StateScope scope) {
        if (scope.tenantId().isEmpty()) {
            return shared();
        }
        states.requireReadable(scope);
        Tenant tenant = inUse.tenant(scope.tenantId().get());
        while (true) {
            Head seen = head;
            Catalog skills = seen.catalogs().getOrDefault(tenant, tenant.catalog());
            Map<String, SkillState> own = seen.states().getOrDefault(scope, states.at(scope));
            if (seen == head) {
                return tenant.over(seen.shared(), skills, own);
            }
        }
    }

    /** Returns the names of the entries that decide a skill's state together with this one. */
    private List<String> entriesWith(String name) {
        Snapshot now = shared();
        Set<String> entries =
                new LinkedHashSet<>(now.catalog().shared().formerNames().entriesWith(name));
        Definition skill = now.catalog().get(name);
        if (skill != null) {
            for (String earlier : SkillLayers.earlierNames(skill, now.layers(), now.catalog()::get)) {
                entries.add(earlier);
                SkillLayers.mark(earlier, skill).ifPresent(entries::add);
            }
        }
        return List.copyOf(entries);
    }

    /**
     * Publishes the next snapshot, and queues its events.
     *
     * @param skills the shared skills; null if they were not read
     * @param tenantSkills those of the tenants whose own skills have changed
     * @param update what the store reported; empty if it could not be read
     */
    void swap(
            @Nullable Catalog skills, Map<Tenant, Catalog> tenantSkills, Optional<States.Update> update, Cause cause) {
        synchronized (swapLock) {
            Catalog before = catalog();
            Catalog after = Objects.requireNonNullElse(skills, before);
            Optional<Layers> layers =
                    update.filter(States.Update::touchesShared).map(States.Update::shared);
            Snapshot shared = shared();
            if (!after.equals(before) || layers.isPresent()) {
                shared = snapshot(after, layers.orElse(shared.layers()));
                // They are out of date, and would keep the old catalog alive.
                inUse.tenants().forEach(Tenant::forgetSnapshot);
            }
            head = new Head(shared, update.map(States.Update::changed).orElse(Map.of()), tenantSkills);
            List<States.Step> steps = update.map(States.Update::commit).orElse(List.of());

            List<EventQueue.Event> news = new ArrayList<>();
            after.since(before, Optional.empty()).map(events::of).ifPresent(news::add);
            tenantSkills.forEach(
                    (tenant, own) -> tenant.serve(own).map(events::of).ifPresent(news::add));
            steps.forEach(step -> effectOf(step).map(events::of).ifPresent(news::add));
            queue.add(news, cause);
        }
    }

    /** Returns what a write did to a skill's effective state, if listeners are to hear of it. */
    private Optional<StateChange> effectOf(States.Step step) {
        StateScope scope = step.write().scope();
        // Loading a tenant here would make every replica read every tenant that any of them writes.
        ViewCatalog catalog = new ViewCatalog(catalog(), inUse.loaded(scope), null, Overlay.NONE);
        FormerNames names = catalog.shared().formerNames();
        String name = names.presentName(step.write().name());
        Layers before = names.translate(name, step.before());
        Layers after = names.translate(name, step.after());
        boolean offSwitch = step.offSwitch()
                && (before.project().get(name) == SkillState.DISABLE)
                        != (after.project().get(name) == SkillState.DISABLE);
        Definition skill = catalog.getOrStaged(name);
        if (skill == null
                && !offSwitch
                && scope.tenantId().isEmpty()
                && inUse.tenants().stream().noneMatch(tenant -> tenant.loaded().get(name) != null)) {
            return Optional.empty();
        }
        SkillState previous = skill == null ? before.state(name, true) : catalog.state(skill, step.before());
        SkillState current = skill == null ? after.state(name, true) : catalog.state(skill, step.after());
        States.Write write = step.write();
        return previous == current && !offSwitch
                ? Optional.empty()
                : Optional.of(
                        new StateChange(name, previous, current, scope, write.actor(), write.time(), write.remote()));
    }
}
