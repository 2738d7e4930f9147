package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.CatalogChange;
import io.skillregistry.Problem;
import io.skillregistry.RegistryListener;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.catalog.LoadSettings;
import io.skillregistry.internal.catalog.Loader;
import io.skillregistry.internal.catalog.Root;
import io.skillregistry.internal.content.Unpacker;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.States;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one writer: it persists, builds the next snapshot, swaps it in, and then tells listeners.
 *
 * <p>Locks are taken in the order scan, store, swap. A slow scan holds up no write, and a store that hangs holds up no
 * watching. Readers take none of them.
 */
final class RegistryWriter {

    private static final int WRITE_WAIT_SECONDS = 30;

    private final Settings settings;
    private final StateStore store;
    private final Unpacker unpacker = new Unpacker();
    private final Pins pins = new Pins(this::cleanUp);
    private final EventDispatcher events = new EventDispatcher();
    private final ReentrantLock scanLock = new ReentrantLock(true);
    private final ReentrantLock storeLock = new ReentrantLock(true);
    private final Object swapLock = new Object();
    private final List<Root> roots = new ArrayList<>();
    private final Loader loader;
    private final TenantCache tenants;
    private final States states;
    private final Search search = new Search(() -> snapshot().catalog().shared());
    private volatile Head head;
    private volatile @Nullable String readFailure;
    private volatile Reloads reloads;

    /**
     * What the last swap published. Tenants' states and skills are too many to copy at each swap, so the head carries the
     * ones that it changed, and a reader sees them together with the base even while their maps are being updated.
     */
    private record Head(
            Snapshot base,
            Map<StateScope, ? extends Map<String, SkillState>> states,
            Map<TenantCache.Tenant, Catalog> catalogs) {}

    private record Reloads(Instant last, long count, Duration total) {}

    RegistryWriter(Settings settings) {
        this.settings = settings;
        this.store = settings.store();
        this.states = new States(settings.defaults(), settings.clock());
        this.loader = new Loader(null, new LoadSettings(settings.scanLimits(), settings.parseLimits(), unpacker));
        List<Root> tenantRoots = new ArrayList<>();
        for (Root root : settings.roots()) {
            (root.scope() == SkillScope.TENANT ? tenantRoots : roots).add(root);
        }
        this.tenants = new TenantCache(tenantRoots, loader, settings.tenantCache(), this::cleanUp);
        readFirstStates();
        long start = System.nanoTime();
        this.head = new Head(base(loader.load(roots), states.shared()), Map.of(), Map.of());
        this.reloads = new Reloads(settings.clock().instant(), 1, Duration.ofNanos(System.nanoTime() - start));
    }

    /** Guessing would batch disabled skills back on, so any failure here ends start-up. */
    private void readFirstStates() {
        States.Update update = states.update();
        try {
            store.read(update);
        } catch (RuntimeException e) {
            throw failure(e);
        }
        update.commit();
        Optional<String> damage = storeFailure();
        if (damage.isPresent()) {
            throw new StateStoreException(damage.get(), null);
        }
    }

    private StateStoreException failure(RuntimeException e) {
        return e instanceof StateStoreException known
                ? known
                : new StateStoreException("The state store (" + store.description() + ") failed: " + Text.reason(e), e);
    }

    private Snapshot base(Catalog catalog, Layers layers) {
        return new Snapshot(new TenantCatalog(catalog, Catalog.EMPTY, List.of(search)), layers, null);
    }

    Snapshot snapshot() {
        return head.base();
    }

    @SuppressWarnings("ReferenceEquality") // Each swap makes a new head.
    Snapshot snapshot(StateScope scope) {
        if (scope.tenantId().isEmpty()) {
            return snapshot();
        }
        TenantCache.Tenant tenant = tenants.get(scope.tenantId().get());
        while (true) {
            Head seen = head;
            Catalog skills = seen.catalogs().getOrDefault(tenant, tenant.catalog());
            Map<String, SkillState> own =
                    Objects.requireNonNullElse(seen.states().get(scope), states.at(scope));
            if (seen == head) {
                return tenant.over(seen.base(), skills, own);
            }
        }
    }

    Pins pins() {
        return pins;
    }

    EventDispatcher events() {
        return events;
    }

    Map<String, SkillState> statesAt(StateScope scope) {
        return states.at(store.storedAs(scope));
    }

    Skill write(String name, @Nullable SkillState state, StateScope scope) {
        Definition skill = ApiAccess.get().definition(snapshot(scope).require(name));
        String actor = Objects.requireNonNullElse(settings.actor().get(), "");
        StateScope stored = store.storedAs(scope);
        EventDispatcher.Batch batch;
        lockStore();
        try {
            States.Update update = states.update();
            try {
                store.write(stored, skill.fullName(), state, actor, update);
            } catch (RuntimeException e) {
                throw failure(e);
            }
            update.own(stored, skill.fullName(), state, actor);
            batch = swap(null, update, scope, Map.of());
        } finally {
            storeLock.unlock();
        }
        events.deliver(batch);
        Snapshot now = snapshot(scope);
        return requireNonNull(now.skill(Objects.requireNonNullElse(now.catalog().get(skill.fullName()), skill)));
    }

    /** While a store hangs, writers would otherwise queue without end, each for the sum of the timeouts before it. */
    private void lockStore() {
        try {
            if (!storeLock.tryLock(WRITE_WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw new StateStoreException(
                        "The state store (" + store.description() + ") has been busy for " + WRITE_WAIT_SECONDS
                                + " s, so nothing has changed. Check it, and try again.",
                        null);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StateStoreException("The thread was interrupted before its write, so nothing has changed.", e);
        }
    }

    /** Takes up what others stored. */
    void poll() {
        events.deliver(readAndSwap(null, Map.of()));
    }

    /** Applies an edit to the roots, and takes up what changed in them and, if asked, in the store. */
    void reload(Consumer<List<Root>> edit, Predicate<Root> readAgain, boolean readStore) {
        EventDispatcher.Batch batch;
        scanLock.lock();
        try {
            long start = System.nanoTime();
            edit.accept(roots);
            Catalog catalog = loader.load(roots, readAgain);
            search.retry();
            Map<TenantCache.Tenant, Catalog> changes = tenants.reload(readAgain);
            // States are read after skills, so a skill never shows before the state that came with it.
            batch = readStore ? readAndSwap(catalog, changes) : swap(catalog, null, null, changes);
            reloads = new Reloads(
                    settings.clock().instant(),
                    reloads.count() + 1,
                    reloads.total().plusNanos(System.nanoTime() - start));
        } finally {
            scanLock.unlock();
        }
        events.deliver(batch);
        cleanUp();
    }

    /** Deletes the unpacked folders that no catalog and no request in flight has any use for. */
    private void cleanUp() {
        unpacker.cleanUp(() -> Stream.of(List.of(snapshot().catalog().shared()), tenants.catalogs(), pins.catalogs())
                .flatMap(List::stream)
                .flatMap(Catalog::listings));
    }

    private EventDispatcher.Batch readAndSwap(@Nullable Catalog catalog, Map<TenantCache.Tenant, Catalog> changes) {
        storeLock.lock();
        try {
            Optional<String> before = storeFailure();
            States.Update update = states.update();
            try {
                store.read(update);
                readFailure = null;
            } catch (RuntimeException e) {
                readFailure = failure(e).getMessage();
                update = null;
            }
            EventDispatcher.Batch batch = swap(catalog, update, null, changes);
            Optional<String> after = storeFailure();
            if (after.isPresent() != before.isPresent()) {
                EventDispatcher.log().log(
                        after.isPresent() ? System.Logger.Level.WARNING : System.Logger.Level.INFO,
                        after.map(why -> "Going on with the last good skill states. " + why)
                                .orElse("The skill states can be read again."));
            }
            return batch;
        } finally {
            storeLock.unlock();
        }
    }

    private EventDispatcher.Batch swap(
            @Nullable Catalog loaded,
            States.@Nullable Update update,
            @Nullable StateScope written,
            Map<TenantCache.Tenant, Catalog> tenantSkills) {
        synchronized (swapLock) {
            Snapshot base = snapshot();
            Catalog before = base.catalog().shared();
            Catalog after = loaded == null ? before : loaded;
            boolean reloaded = !after.equals(before);
            if (reloaded || (update != null && update.touchesShared())) {
                base = base(after, update == null ? base.layers() : update.shared());
                tenants.forgetSnapshots();
            }
            head = new Head(base, update == null ? Map.of() : update.changed(), tenantSkills);
            List<States.Step> steps = update == null ? List.of() : update.commit();
            List<Consumer<RegistryListener>> told = new ArrayList<>();
            Catalog.Difference difference = reloaded ? after.since(before) : null;
            if (difference != null && !difference.isEmpty()) {
                CatalogChange change = ApiAccess.get().catalogChange(difference, null);
                told.add(listener -> listener.onReload(change));
            }
            tenantSkills.forEach((tenant, skills) ->
                    tenant.take(skills).ifPresent(change -> told.add(listener -> listener.onReload(change))));
            for (States.Step step : steps) {
                change(step, step.remote() || written == null ? step.scope() : written)
                        .ifPresent(change -> told.add(listener -> listener.onStateChange(change)));
            }
            return events.queue(told);
        }
    }

    private Optional<StateChange> change(States.Step step, StateScope scope) {
        // Loading a tenant here would make every replica read every tenant that any of them writes.
        Catalog own = scope.tenantId().map(tenants::loaded).orElse(Catalog.EMPTY);
        Definition skill = new TenantCatalog(snapshot().catalog().shared(), own, List.of()).get(step.name());
        if (skill == null && !step.offSwitch() && scope.tenantId().isEmpty()) {
            return Optional.empty();
        }
        boolean modelInvocable = skill == null || skill.header().modelInvocable();
        SkillState previous = step.before().state(step.name(), modelInvocable);
        SkillState current = step.after().state(step.name(), modelInvocable);
        return previous == current && !step.offSwitch()
                ? Optional.empty()
                : Optional.of(ApiAccess.get().stateChange(step, previous, current, scope));
    }

    /** Returns the store's problems: all of them, or only those that one tenant may see. */
    List<Problem> storeProblems(@Nullable StateScope tenant) {
        List<Problem> problems = states.problems(scope -> tenant == null || scope.equals(tenant));
        String failure = readFailure;
        if (failure != null && tenant == null) {
            problems.add(Problem.of(Problem.Severity.ERROR, URI.create("property:skills.store"), 0, failure));
        }
        return problems;
    }

    private Optional<String> storeFailure() {
        StringJoiner damage = new StringJoiner("\n");
        for (Problem problem : states.problems(scope -> true)) {
            if (problem.severity() == Problem.Severity.ERROR) {
                damage.add(Text.place(problem.location(), problem.line()) + ": " + problem.message());
            }
        }
        return damage.length() > 0 ? Optional.of(damage.toString()) : Optional.ofNullable(readFailure);
    }

    RegistryStatus status() {
        Reloads now = reloads;
        return ApiAccess.get()
                .status(
                        now.last(),
                        now.count(),
                        now.total(),
                        store.description(),
                        storeFailure().orElse(null));
    }

    void close() {
        search.close();
        unpacker.close();
    }
}
