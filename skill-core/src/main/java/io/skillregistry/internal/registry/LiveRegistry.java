package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Explanation;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateChangeObserver;
import io.skillregistry.StateScope;
import io.skillregistry.Subscription;
import io.skillregistry.UpdatingSource;
import io.skillregistry.internal.catalog.Root;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The front of a registry: reads go to the latest snapshot, and writes to the writer. */
public final class LiveRegistry extends LiveView implements Registry {

    private final RegistryWriter writer;
    private final Settings settings;
    private final Context context;
    private final List<Subscription> subscriptions = new ArrayList<>();
    private final List<RepeatingTask> tasks = new ArrayList<>();

    /** Loads a registry, and starts its background work. */
    public static Registry start(Settings settings) {
        LiveRegistry registry = new LiveRegistry(settings, new RegistryWriter(settings));
        try {
            settings.updatingSources().forEach(registry::follow);
            return registry;
        } catch (RuntimeException e) {
            registry.close();
            throw e;
        }
    }

    private LiveRegistry(Settings settings, RegistryWriter writer) {
        this(settings, writer, new Context(PromptSections.Budget.of(settings.budget()), writer.pins()));
    }

    private LiveRegistry(Settings settings, RegistryWriter writer, Context context) {
        super(writer::snapshot, () -> writer.storeProblems(null), context);
        this.writer = writer;
        this.settings = settings;
        this.context = context;
        Optional<Duration> poll = settings.store().pollInterval();
        if (poll.isPresent()) {
            tasks.add(new RepeatingTask("skills-store", poll.get(), writer::poll));
        }
        // Scanning works on network mounts and across link swaps, where the system's file events do not.
        if (settings.watch() != null) {
            tasks.add(new RepeatingTask(
                    "skills-watch", settings.watch(), () -> writer.reload(roots -> {}, root -> true, poll.isEmpty())));
        }
    }

    @SuppressWarnings("ReferenceEquality") // Two sources that are equal still have a root each.
    private void follow(UpdatingSource source) {
        subscriptions.add(source.follow(
                this, () -> writer.reload(roots -> {}, root -> root.source() == source, false)));
    }

    public Settings settings() {
        return settings;
    }

    @Override
    public Skill setState(String name, SkillState state, StateScope scope) {
        return writer.write(name, requireNonNull(state, "state"), scope);
    }

    @Override
    public Skill clearState(String name, StateScope scope) {
        return writer.write(name, null, scope);
    }

    @Override
    public Map<String, SkillState> statesAt(StateScope scope) {
        return Collections.unmodifiableMap(writer.statesAt(scope));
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
        writer.events().observer(observer);
    }

    @Override
    public Subscription addListener(RegistryListener listener) {
        return writer.events().add(listener);
    }

    @Override
    public void addPluginSkills(String namespace, Path directory, SkillScope scope) {
        String name = Text.oneLine(namespace);
        if (name.isEmpty() || !scope.isPlugin()) {
            throw new IllegalArgumentException(
                    "Plugin skills need a namespace, and the scope USER_PLUGIN or PROJECT_PLUGIN");
        }
        Root added = Root.plugin(scope, directory, name).in(settings.projectDir());
        writer.reload(
                roots -> {
                    if (roots.stream()
                            .noneMatch(root -> root.scope() == scope
                                    && root.namespace().equals(name)
                                    && Objects.equals(root.path(), added.path()))) {
                        roots.add(added);
                    }
                },
                root -> true,
                true);
    }

    @Override
    public void removePluginSkills(String namespace) {
        String name = Text.oneLine(namespace);
        writer.reload(
                roots -> roots.removeIf(
                        root -> !name.isEmpty() && root.namespace().equals(name)),
                root -> true,
                true);
    }

    @Override
    public void reload() {
        settings.updatingSources().forEach(LiveRegistry::refresh);
        writer.reload(roots -> {}, root -> true, true);
    }

    private static void refresh(UpdatingSource source) {
        try {
            source.refresh();
        } catch (RuntimeException e) {
            EventDispatcher.log().log(System.Logger.Level.WARNING, "Cannot refresh " + source.location(), e);
        }
    }

    @Override
    public SkillView forTenant(String tenant) {
        StateScope scope = StateScope.tenant(tenant);
        return new LiveView(() -> writer.snapshot(scope), () -> writer.storeProblems(scope), context);
    }

    @Override
    public RegistryStatus status() {
        return writer.status();
    }

    @Override
    public void close() {
        subscriptions.forEach(Subscription::close);
        tasks.forEach(RepeatingTask::close);
        writer.close();
    }
}
