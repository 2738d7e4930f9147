package io.skillregistry.internal.state;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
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
        private final Map<StateScope, Frozen> replaced = new HashMap<>();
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
            replaced.putIfAbsent(scope, old);
            next.put(scope, fresh);
        }

        /**
         * Turns the replaced scopes into steps. The order of others' writes is not known, so the user and project stores
         * count as one step: taken in turn, they could tell of a state that never held.
         */
        private void settle() {
            Layers shared = new Layers(
                    Frozen.EMPTY,
                    replaced.getOrDefault(StateScope.PROJECT, now(StateScope.PROJECT)),
                    replaced.getOrDefault(StateScope.USER, now(StateScope.USER)),
                    defaults);
            Set<String> told = new HashSet<>();
            List<StateScope> scopes = new ArrayList<>(first ? Set.of() : replaced.keySet());
            scopes.sort(
                    Comparator.comparing((StateScope scope) -> scope.tenantId().isPresent())
                            .thenComparing(StateScope::toString));
            for (StateScope scope : scopes) {
                Frozen old = requireNonNull(replaced.get(scope));
                boolean tenant = scope.tenantId().isPresent();
                Set<String> names = new TreeSet<>(old.keySet());
                names.addAll(now(scope).keySet());
                for (String name : names) {
                    SkillState state = now(scope).find(name);
                    if (old.find(name) != state && (tenant || told.add(name))) {
                        step(
                                new Write(scope, name, state, "", clock.instant(), true),
                                old.find(name),
                                tenant ? layers(scope).withTenant(old) : shared);
                    }
                }
            }
            replaced.clear();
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
            settle();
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

        /** Returns the shared layers as they will be. */
        public Layers shared() {
            return layers(StateScope.PROJECT);
        }

        /** Returns the scopes that it changes, as they will be. */
        public Map<StateScope, Frozen> changed() {
            return next;
        }

        /** Makes it take effect, and returns the writes in order. */
        public List<Step> commit() {
            settle();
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
