package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Explanation;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateChangeObserver;
import io.skillregistry.StateScope;
import io.skillregistry.Subscription;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.search.Indexer;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The front of a registry. It is the view of the shared skills, and starts each write and reload. */
public final class LiveRegistry extends LiveView implements Registry {

    private static final int MAX_STORED_NAME = 1024;

    final Reloader reloader;

    private final Settings settings;
    private final Snapshots snapshots;
    private final StoreAccess store;
    private final FolderMarks marks;

    private final Deque<Subscription> subscriptions = new ConcurrentLinkedDeque<>();

    /** What sources have asked for before the first load has ended; null from then on. This object's lock guards it. */
    private @Nullable List<Runnable> deferred = new ArrayList<>();

    private volatile boolean closed;

    /** Loads a registry, and starts its background work. */
    public static Registry start(Settings settings) {
        Snapshots snapshots = new Snapshots(settings);
        StoreAccess store = new StoreAccess(settings, snapshots);
        LiveRegistry registry = new LiveRegistry(new Context(
                settings,
                snapshots,
                store,
                new CopyOnWriteArrayList<>(),
                new TenantErasure(settings, snapshots, store)));
        try {
            registry.load();
            return registry;
        } catch (RuntimeException e) {
            registry.close();
            throw e;
        }
    }

    private LiveRegistry(Context context) {
        super(context, StateScope.PROJECT);
        this.settings = context.settings();
        this.snapshots = context.snapshots();
        this.store = context.store();
        this.marks = new FolderMarks(snapshots, store);
        this.reloader = new Reloader(settings, snapshots, store, marks);
    }

    private void load() {
        for (Root root : settings.roots()) {
            if (root.source() != null) {
                SourceContext source = new SourceContext(this, root);
                context.sources().add(source);
                source.follow(root.source());
            }
        }
        if (!context.sources().isEmpty()) {
            Scratch.deleteAbandoned(Scratch.temporaryFolder());
        }
        reloader.start();
        Catalog catalog = snapshots.catalog();
        catalog.formerNames().check(settings.defaults(), settings.load(), catalog);
        // The states have a poll of their own, so that a slow source cannot delay a switch.
        if (settings.store().pollInterval().isPresent() || settings.watch() != null) {
            subscriptions.addFirst(store.poll.repeat(settings.workers(), "skills-store", false, () -> {
                store.read();
                marks.updateShared();
            }));
        }
        // Scanning works on network mounts and across link swaps, where the system's file events do not.
        if (settings.watch() != null) {
            subscriptions.addFirst(reloader.scans.repeat(
                    settings.workers(),
                    "skills-watch",
                    false,
                    () -> reloader.reload(root -> true, tenant -> true, Cause.BACKGROUND, false)));
        }
        List<Runnable> due;
        synchronized (this) {
            due = requireNonNull(deferred);
            deferred = null;
        }
        due.forEach(Runnable::run);
    }

    /** Runs work at the end of the first load or, if that is over, through an executor. */
    void afterStart(Runnable work, Executor ifStarted) {
        synchronized (this) {
            if (deferred != null) {
                deferred.add(work);
                return;
            }
        }
        ifStarted.execute(work);
    }

    /** Has a source's subscription closed with the registry, after the registry's own polls, or now if that is too late. */
    void closeLater(Subscription subscription) {
        subscriptions.add(subscription);
        if (closed) {
            closeSubscriptions();
        }
    }

    private void closeSubscriptions() {
        for (Subscription next = subscriptions.poll(); next != null; next = subscriptions.poll()) {
            try {
                next.close();
            } catch (RuntimeException e) {
                RegistryLog.failure("A source", "failed to close", e);
            }
        }
    }

    /** Returns the sources' listings that are served, or that a request in flight is reading. */
    public Stream<SourceListing> listingsInUse() {
        return snapshots.inUse.listings();
    }

    public EventQueue events() {
        return snapshots.queue;
    }

    /** Returns the full name of a skill with this command name that came with the deployment, for a tenant or for {@code ""}. */
    public Optional<String> deployedAs(String commandName, String tenant) {
        ViewCatalog catalog;
        try {
            catalog = (tenant.isEmpty() ? snapshots.shared() : snapshots.at(StateScope.tenant(tenant))).catalog();
        } catch (SkillException e) {
            // The tenant may need this very upload or roll-back to mend its skills.
            catalog = snapshots.shared().catalog();
        }
        Catalog shared = catalog.shared();
        // A tenant keeps the name of an upload that it had before a shared skill was deployed.
        Catalog own = catalog.own();
        return own.deployedAs(commandName)
                .or(() -> shared.deployedAs(commandName).filter(name -> own.get(name) == null));
    }

    public Settings settings() {
        return settings;
    }

    @Override
    public Skill setState(String name, SkillState state, StateScope scope) {
        return write(name, requireNonNull(state, "state"), scope);
    }

    @Override
    public Skill clearState(String name, StateScope scope) {
        return write(name, null, scope);
    }

    private Skill write(String name, @Nullable SkillState state, StateScope scope) {
        Definition skill = snapshots.at(scope).requireOrStaged(name).definition();
        store(skill.fullName(), state, scope);
        Snapshot now = snapshots.at(scope);
        return requireNonNull(now.skill(Objects.requireNonNullElse(now.catalog().get(skill.fullName()), skill)));
    }

    @Override
    public void putState(String fullName, SkillState state, StateScope scope) {
        if (fullName.isEmpty() || fullName.length() > MAX_STORED_NAME || !fullName.equals(Text.oneLine(fullName))) {
            throw new IllegalArgumentException(Text.quote(fullName) + " cannot be a skill's full name. Give 1 to "
                    + MAX_STORED_NAME + " characters on one line, with no space at either end.");
        }
        store(fullName, requireNonNull(state, "state"), scope);
    }

    /** An entry under a former name is removed only after the new one is stored, and until then the lower of them counts. */
    private void store(String fullName, @Nullable SkillState state, StateScope scope) {
        StateScope stored = settings.store().storedAs(scope);
        try {
            store.write(scope, fullName, state, Cause.CALLER);
            List<String> entries = snapshots.catalog().formerNames().entriesWith(fullName);
            if (entries.size() > 1
                    && entries.get(0).equals(fullName)
                    && snapshots.states.at(stored).containsKey(entries.get(1))) {
                store.write(scope, entries.get(1), null, Cause.CALLER);
            }
            marks.update(stored);
        } finally {
            snapshots.queue.deliver();
        }
    }

    @Override
    public void removeState(String fullName, StateScope scope) {
        store(requireNonNull(fullName), null, scope);
    }

    @Override
    public Map<String, SkillState> statesAt(StateScope scope) {
        snapshots.states.requireReadable(scope);
        return Collections.unmodifiableMap(snapshots
                .catalog()
                .formerNames()
                .translate(snapshots.states.at(settings.store().storedAs(scope))));
    }

    @Override
    public Set<String> disabledAt(StateScope scope) {
        Set<String> names = new TreeSet<>();
        statesAt(scope).forEach((name, state) -> {
            if (state == SkillState.DISABLE) {
                names.add(name);
            }
        });
        return Collections.unmodifiableSet(names);
    }

    @Override
    public Explanation explain(String name) {
        return snapshots.shared().explain(name);
    }

    @Override
    public Explanation explain(String name, String tenant) {
        return snapshots.at(StateScope.tenant(tenant)).explain(name);
    }

    @Override
    public void setStateChangeObserver(@Nullable StateChangeObserver observer) {
        snapshots.events.observer = observer;
    }

    @Override
    public Subscription addListener(RegistryListener listener) {
        return snapshots.events.listeners.add(listener);
    }

    @Override
    public void addPluginSkills(String namespace, Path directory, SkillScope scope) {
        String name = Text.oneLine(namespace);
        if (name.isEmpty() || !scope.isPlugin()) {
            throw new IllegalArgumentException(
                    "Plugin skills need a namespace, and the scope USER_PLUGIN or PROJECT_PLUGIN");
        }
        Root added = Root.plugin(scope, directory, name).in(settings.load().projectDir());
        reloader.edit(roots -> {
            if (roots.stream()
                    .noneMatch(root -> root.scope() == scope
                            && root.namespace().equals(name)
                            && Objects.equals(root.path(), added.path()))) {
                roots.add(added);
            }
        });
    }

    @Override
    public void removePluginSkills(String namespace) {
        String name = Text.oneLine(namespace);
        reloader.edit(roots ->
                roots.removeIf(root -> !name.isEmpty() && root.namespace().equals(name)));
    }

    @Override
    public void reload() {
        context.sources().forEach(SourceContext::refresh);
        reloader.reload(root -> true, tenant -> true, Cause.CALLER, true);
    }

    @Override
    public SkillView forTenant(String tenant) {
        return new LiveView(context, StateScope.tenant(tenant));
    }

    @Override
    public RegistryStatus status() {
        List<RegistryStatus.Poll> polls =
                new ArrayList<>(List.of(store.poll.status(), reloader.scans.status(), indexStatus()));
        snapshots.search.ranker.map(RankerCalls::status).ifPresent(polls::add);
        Map<String, String> failures = new TreeMap<>();
        Map<String, Map<String, String>> statuses = new TreeMap<>();
        Set<String> names = new HashSet<>();
        for (SourceContext source : context.sources()) {
            Map<String, String> status = source.status();
            if (status.isEmpty() && source.polls().isEmpty()) {
                continue;
            }
            // Two branches of one repository have the same location.
            String name = names.add(source.location())
                    ? source.location()
                    : source.location() + " (" + (statuses.size() + 1) + ")";
            statuses.put(name, status);
            Optional.ofNullable(status.get("failure")).ifPresent(why -> failures.put(name, why));
            source.polls()
                    .forEach(poll -> polls.add(
                            new RegistryStatus.Poll(name, poll.lastSuccess(), poll.lastFailure(), poll.failure())));
        }
        polls.forEach(poll -> poll.failure().ifPresent(why -> failures.putIfAbsent(poll.name(), why)));
        long tenants =
                snapshots.inUse.tenants().stream().filter(Tenant::isFailing).count();
        if (tenants > 0) {
            failures.put("tenants", "The skills of " + tenants + " tenants cannot be read. Their own views say why.");
        }
        if (events().isBehind()) {
            failures.put(
                    "listeners",
                    "A listener is " + EventQueue.MAX_WAITING + " events behind, so further events are merged.");
        }
        Reloader.History scans = reloader.history();
        return new RegistryStatus(
                List.copyOf(polls),
                scans.last(),
                scans.lastGood(),
                store.lastGoodRead(),
                scans.count(),
                scans.total(),
                settings.store().description(),
                Collections.unmodifiableMap(statuses),
                Collections.unmodifiableMap(failures));
    }

    /** Returns the status of the shared index, or of a tenant's if only that one fails. */
    private RegistryStatus.Poll indexStatus() {
        Indexer shared = snapshots.search.sharedIndex;
        return Stream.concat(
                        Stream.of(shared), snapshots.inUse.tenants().stream().map(tenant -> tenant.index))
                .map(Indexer::status)
                .filter(poll -> poll.failure().isPresent())
                .findFirst()
                .orElse(shared.status());
    }

    @Override
    public void close() {
        closed = true;
        closeSubscriptions();
        snapshots.search.close();
        settings.load().checkouts().close();
    }
}
