package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Explanation;
import io.skillregistry.Problem;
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
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The front of a registry. Reads go to the latest snapshot, writes to the writer, and reloads to the reloader. */
public final class LiveRegistry extends LiveView implements Registry {

    private static final int MAX_STORED_NAME = 1024;

    private final Settings settings;
    private final RegistryWriter writer;
    private final Reloader reloader;
    private final List<SourceContext> sources;

    private final List<Subscription> background = new ArrayList<>();

    /** What sources have asked for before the first load has ended; null from then on. This object's lock guards it. */
    private @Nullable List<Runnable> deferred = new ArrayList<>();

    private volatile boolean closed;

    /** Loads a registry, and starts its background work. */
    public static Registry start(Settings settings) {
        LiveRegistry registry = new LiveRegistry(settings, new RegistryWriter(settings), new CopyOnWriteArrayList<>());
        try {
            registry.load();
            return registry;
        } catch (RuntimeException e) {
            registry.close();
            throw e;
        }
    }

    private LiveRegistry(Settings settings, RegistryWriter writer, List<SourceContext> sources) {
        super(
                writer::snapshot,
                () -> liveProblems(writer, sources, null),
                new Context(writer.search(), writer.pins(), settings, new TenantErasure(settings, writer)),
                new Audience(null, null));
        this.settings = settings;
        this.writer = writer;
        this.sources = sources;
        this.reloader = new Reloader(settings, writer);
    }

    /** Returns the problems that are in no catalog: the store's and the sources' own. Those of a tenants' source may name any tenant. */
    private static List<Problem> liveProblems(
            RegistryWriter writer, List<SourceContext> sources, @Nullable StateScope tenant) {
        List<Problem> problems = writer.store().problems(tenant);
        sources.stream()
                .filter(source -> tenant == null || !source.isForTenants())
                .forEach(source -> problems.addAll(source.problems()));
        return problems;
    }

    private void load() {
        for (Root root : settings.roots()) {
            if (root.source() != null) {
                SourceContext source = new SourceContext(this, root);
                sources.add(source);
                source.follow(root.source());
            }
        }
        if (!sources.isEmpty()) {
            Scratch.deleteAbandoned(Scratch.temporaryFolder());
        }
        reloader.start();
        Catalog catalog = writer.snapshot().catalog().shared();
        catalog.formerNames().check(settings.defaults(), settings.load(), catalog);
        // The states have a poll of their own, so that a slow source cannot delay a switch.
        if (settings.store().pollInterval().isPresent() || settings.watch() != null) {
            background.add(writer.store().poll().repeat(settings.workers(), "skills-store", false, writer::poll));
        }
        // Scanning works on network mounts and across link swaps, where the system's file events do not.
        if (settings.watch() != null) {
            background.add(reloader.scans()
                    .repeat(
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

    List<SourceContext> sources() {
        return sources;
    }

    Reloader reloader() {
        return reloader;
    }

    boolean isClosed() {
        return closed;
    }

    public EventQueue events() {
        return writer.queue();
    }

    /** Returns the full name of a skill with this command name that came with the deployment, for a tenant or for {@code ""}. */
    public Optional<String> deployedAs(String commandName, String tenant) {
        TenantCatalog catalog;
        try {
            catalog = (tenant.isEmpty() ? writer.snapshot() : writer.snapshot(StateScope.tenant(tenant))).catalog();
        } catch (SkillException e) {
            // The tenant may need this very upload or roll-back to mend its skills.
            catalog = writer.snapshot().catalog();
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
        Definition skill = writer.snapshot(scope).requireOrStaged(name).definition();
        store(skill.fullName(), state, scope);
        Snapshot now = writer.snapshot(scope);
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
        writer.write(fullName, state, scope);
        List<String> entries =
                writer.snapshot().catalog().shared().formerNames().entriesWith(fullName);
        if (entries.size() > 1
                && entries.get(0).equals(fullName)
                && writer.store().states().at(settings.store().storedAs(scope)).containsKey(entries.get(1))) {
            writer.write(entries.get(1), null, scope);
        }
    }

    @Override
    public void removeState(String fullName, StateScope scope) {
        store(requireNonNull(fullName), null, scope);
    }

    @Override
    public Map<String, SkillState> statesAt(StateScope scope) {
        writer.store().requireReadable(scope);
        return Collections.unmodifiableMap(writer.snapshot()
                .catalog()
                .shared()
                .formerNames()
                .translate(writer.store().states().at(settings.store().storedAs(scope))));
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
        return writer.snapshot().explain(name);
    }

    @Override
    public Explanation explain(String name, String tenant) {
        return writer.snapshot(StateScope.tenant(tenant)).explain(name);
    }

    @Override
    public void setStateChangeObserver(@Nullable StateChangeObserver observer) {
        writer.events().observer = observer;
    }

    @Override
    public Subscription addListener(RegistryListener listener) {
        return writer.events().listeners.add(listener);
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
        sources.forEach(SourceContext::refresh);
        reloader.reload(root -> true, tenant -> true, Cause.CALLER, true);
    }

    @Override
    public SkillView forTenant(String tenant) {
        StateScope scope = StateScope.tenant(tenant);
        return new LiveView(
                () -> writer.snapshot(scope),
                () -> liveProblems(writer, sources, scope),
                context,
                new Audience(tenant, null));
    }

    @Override
    public RegistryStatus status() {
        List<RegistryStatus.Poll> polls = new ArrayList<>(
                List.of(writer.store().poll().status(), reloader.scans().status(), writer.indexStatus()));
        writer.search().rankerStatus().ifPresent(polls::add);
        Map<String, String> failures = new TreeMap<>();
        Map<String, Map<String, String>> statuses = new TreeMap<>();
        Set<String> names = new HashSet<>();
        for (SourceContext source : sources) {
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
        long tenants = writer.tenants().all().stream().filter(Tenant::isFailing).count();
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
                writer.store().lastGoodRead(),
                scans.count(),
                scans.total(),
                settings.store().description(),
                Collections.unmodifiableMap(statuses),
                Collections.unmodifiableMap(failures));
    }

    @Override
    public void close() {
        closed = true;
        background.forEach(Subscription::close);
        sources.forEach(SourceContext::close);
        writer.search().close();
        settings.load().checkouts().close();
    }
}
