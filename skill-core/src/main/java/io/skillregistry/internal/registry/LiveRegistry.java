package io.skillregistry;

import static java.util.Objects.requireNonNull;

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
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The front of a registry: reads go to the latest snapshot, and writes to the engine. */
final class LiveRegistry extends View implements Registry {

    private final Engine engine;
    private final Path projectDir;
    private final Prompts.Budget budget;
    private final List<Ticker> tickers = new ArrayList<>();

    LiveRegistry(Settings settings) {
        this(
                settings,
                new Engine(settings),
                new Prompts.Budget(
                        settings.budget() == 0 ? Integer.MAX_VALUE : settings.budget(), new AtomicBoolean()));
    }

    private LiveRegistry(Settings settings, Engine engine, Prompts.Budget budget) {
        super(engine::snapshot, () -> engine.storeProblems(null), budget);
        this.engine = engine;
        this.projectDir = settings.projectDir();
        this.budget = budget;
        Optional<Duration> poll = settings.store().pollInterval();
        if (poll.isPresent()) {
            tickers.add(new Ticker("skills-store", poll.get(), engine::poll));
        }
        // Scanning works on network mounts and across link swaps, where the system's file events do not.
        if (settings.watch() != null) {
            tickers.add(new Ticker("skills-watch", settings.watch(), () -> engine.reload(roots -> {}, poll.isEmpty())));
        }
    }

    @Override
    public Skill setState(String name, SkillState state, StateScope scope) {
        return engine.write(name, requireNonNull(state, "state"), scope);
    }

    @Override
    public Skill clearState(String name, StateScope scope) {
        return engine.write(name, null, scope);
    }

    @Override
    public Map<String, SkillState> statesAt(StateScope scope) {
        return Collections.unmodifiableMap(engine.statesAt(scope));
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
        return engine.snapshot().explain(name);
    }

    @Override
    public Explanation explain(String name, String tenant) {
        return engine.snapshot(StateScope.tenant(tenant)).explain(name);
    }

    @Override
    public void setStateChangeObserver(@Nullable StateChangeObserver observer) {
        engine.events().observer(observer);
    }

    @Override
    public Subscription addListener(RegistryListener listener) {
        return engine.events().add(listener);
    }

    @Override
    public void addPluginSkills(String namespace, Path directory, SkillScope scope) {
        String name = Text.oneLine(namespace);
        if (name.isEmpty() || !scope.isPlugin()) {
            throw new IllegalArgumentException(
                    "Plugin skills need a namespace, and the scope USER_PLUGIN or PROJECT_PLUGIN");
        }
        Root added = Root.plugin(scope, directory, name).in(projectDir);
        engine.reload(
                roots -> {
                    if (roots.stream()
                            .noneMatch(root -> root.scope() == scope
                                    && root.namespace().equals(name)
                                    && Objects.equals(root.path(), added.path()))) {
                        roots.add(added);
                    }
                },
                true);
    }

    @Override
    public void removePluginSkills(String namespace) {
        String name = Text.oneLine(namespace);
        engine.reload(
                roots -> roots.removeIf(
                        root -> !name.isEmpty() && root.namespace().equals(name)),
                true);
    }

    @Override
    public void reload() {
        engine.reload(roots -> {}, true);
    }

    @Override
    public SkillView forTenant(String tenant) {
        StateScope scope = StateScope.tenant(tenant);
        return new View(() -> engine.snapshot(scope), () -> engine.storeProblems(scope), budget);
    }

    @Override
    public RegistryStatus status() {
        return engine.status();
    }

    @Override
    public void close() {
        tickers.forEach(Ticker::close);
        engine.close();
    }
}
