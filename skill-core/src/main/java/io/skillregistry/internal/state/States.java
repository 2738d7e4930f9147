package io.skillregistry.internal.state;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The registry's copy of what is stored. A store's news is gathered in an {@link Update}, and takes effect only when the
 * store's call has returned. Tenants' states may be read by any thread; the rest belongs to one writer at a time.
 */
public final class States {

    /**
     * One write that took effect, with the layers of its scope on either side of it.
     *
     * @param offSwitch whether it set or lifted the project's {@code disable}
     */
    public record Step(
            StateScope scope,
            String name,
            Layers before,
            Layers after,
            boolean offSwitch,
            String actor,
            Instant time,
            boolean remote) {}

    private record Write(
            StateScope scope, String name, @Nullable SkillState state, String actor, Instant time, boolean remote) {}

    private final Defaults defaults;
    private final Clock clock;
    private final Map<StateScope, Frozen> stored = new ConcurrentHashMap<>();
    private final Map<StateScope, List<Problem>> problems = new ConcurrentHashMap<>();
    private long revision = -1;
    private boolean loaded;

    public States(Defaults defaults, Clock clock) {
        this.defaults = defaults;
        this.clock = clock;
    }

    public Frozen at(StateScope scope) {
        return stored.getOrDefault(scope, Frozen.EMPTY);
    }

    /** Returns the layers that every tenant shares. */
    public Layers shared() {
        return new Layers(Frozen.EMPTY, at(StateScope.PROJECT), at(StateScope.USER), defaults);
    }

    public List<Problem> problems(Predicate<StateScope> scopes) {
        List<Problem> found = new ArrayList<>();
        for (Map.Entry<StateScope, List<Problem>> entry : problems.entrySet()) {
            if (scopes.test(entry.getKey())) {
                found.addAll(entry.getValue());
            }
        }
        return found;
    }

    public Update update() {
        return new Update();
    }

    /** What one call to the store found out. */
    public final class Update implements StateStore.Copy {

        private final Map<StateScope, Frozen> next = new HashMap<>();
        private final Map<StateScope, List<Problem>> reported = new HashMap<>();
        private final List<Step> steps = new ArrayList<>();
        private final boolean first = !loaded;
        private long position = revision;

        private Frozen now(StateScope scope) {
            return next.getOrDefault(scope, at(scope));
        }

        private Layers layers(StateScope scope) {
            return new Layers(
                    scope.tenantId().isPresent() ? now(scope) : Frozen.EMPTY,
                    now(StateScope.PROJECT),
                    now(StateScope.USER),
                    defaults);
        }

        @Override
        public void replaceAll(Map<StateScope, Map<String, SkillState>> states) {
            Set<StateScope> scopes = new LinkedHashSet<>(List.of(StateScope.PROJECT, StateScope.USER));
            scopes.addAll(stored.keySet());
            scopes.addAll(next.keySet());
            scopes.addAll(states.keySet());
            for (StateScope scope : scopes) {
                replace(scope, states.getOrDefault(scope, Frozen.EMPTY));
            }
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A store hands back the very map that it gave last time, if it can.
        public void replace(StateScope scope, Map<String, SkillState> states) {
            reported.put(scope, new ArrayList<>());
            Frozen old = now(scope);
            Frozen fresh = Frozen.of(states);
            if (fresh == old || fresh.hasSame(old)) {
                return;
            }
            Layers before = layers(scope);
            next.put(scope, fresh);
            if (!first) {
                Set<String> names = new TreeSet<>(old.keySet());
                names.addAll(fresh.keySet());
                for (String name : names) {
                    step(new Write(scope, name, fresh.find(name), "", clock.instant(), true), old.find(name), before);
                }
            }
        }

        @Override
        public void change(StateScope scope, String name, @Nullable SkillState state, String actor, Instant time) {
            apply(new Write(scope, name, state, actor, time, true));
        }

        /** Adds this registry's own write, which the store has just made durable. */
        public void own(StateScope scope, String name, @Nullable SkillState state, String actor) {
            apply(new Write(scope, name, state, actor, clock.instant(), false));
        }

        private void apply(Write write) {
            Frozen old = now(write.scope());
            Layers before = layers(write.scope());
            next.put(write.scope(), old.with(write.name(), write.state()));
            step(write, old.find(write.name()), before);
        }

        private void step(Write write, @Nullable SkillState old, Layers before) {
            if (old != write.state() && !first) {
                boolean offSwitch = write.scope().equals(StateScope.PROJECT)
                        && (old == SkillState.DISABLE || write.state() == SkillState.DISABLE);
                steps.add(new Step(
                        write.scope(),
                        write.name(),
                        before,
                        layers(write.scope()),
                        offSwitch,
                        write.actor(),
                        write.time(),
                        write.remote()));
            }
        }

        @Override
        public long revision() {
            return position;
        }

        @Override
        public void advanceTo(long revision) {
            position = revision;
        }

        @Override
        public void report(StateScope scope, Problem problem) {
            reported.computeIfAbsent(scope, key -> new ArrayList<>()).add(problem);
        }

        /** Returns the layers of a scope as they will be. */
        public Layers result(StateScope scope) {
            return layers(scope);
        }

        /** Makes it take effect, and returns the writes in order. */
        public List<Step> commit() {
            next.forEach((scope, states) -> stored.compute(scope, (key, old) -> states.isEmpty() ? null : states));
            reported.forEach((scope, found) ->
                    problems.compute(scope, (key, old) -> found.isEmpty() ? null : List.copyOf(found)));
            States.this.revision = position;
            loaded = true;
            return steps;
        }

        /** Returns whether the user's or the project's states differ from before. */
        public boolean touchesShared() {
            return next.containsKey(StateScope.USER) || next.containsKey(StateScope.PROJECT);
        }
    }
}
