package io.skillregistry.internal.state;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.text.Text;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The registry's copy of what is stored. What a store tells during one call is gathered in an {@link Update}, and takes
 * effect only after that call has returned. Any thread may read states and problems; one thread at a time may update.
 */
public final class States {

    /**
     * One write that took effect, with that name's entries in each layer before and after it.
     *
     * @param offSwitch whether it set or lifted the project's {@code disable}
     */
    public record Step(Write write, Layers before, Layers after, boolean offSwitch) {}

    /**
     * One write, which clears the entry if the state is null.
     *
     * @param scope as the writer named it, which may be {@link StateStore#storedAs stored as} another
     */
    public record Write(
            StateScope scope, String name, @Nullable SkillState state, String actor, Instant time, boolean remote) {}

    /** A tenant's damaged states, with a test that tells whose they are. */
    private record UnknownTenant(Predicate<StateScope> isOwner, Problem problem) {}

    private static final Map<String, SkillState> NONE = Collections.emptySortedMap();

    private final Defaults defaults;
    private final Clock clock;
    private final Function<String, List<String>> entriesWith;
    private final Map<StateScope, Map<String, SkillState>> stored = new ConcurrentHashMap<>();
    private final Map<StateScope, List<Problem>> problems = new ConcurrentHashMap<>();
    private final Map<StateScope, Problem> unreadable = new ConcurrentHashMap<>();
    private volatile List<UnknownTenant> unknownTenants = List.of();
    private long revision = -1;
    private boolean loaded;

    /** Takes a function from an entry's name to those of all the entries for the same skill. */
    public States(Defaults defaults, Clock clock, Function<String, List<String>> entriesWith) {
        this.entriesWith = entriesWith;
        this.defaults = defaults;
        this.clock = clock;
    }

    /** Returns one scope's states in the order of their names. The map never changes: a write replaces it. */
    public Map<String, SkillState> at(StateScope scope) {
        return stored.getOrDefault(scope, NONE);
    }

    /** Returns the scopes that have an entry of this name. */
    public List<StateScope> scopesWith(String name) {
        return stored.keySet().stream()
                .filter(scope -> at(scope).containsKey(name))
                .toList();
    }

    /** Returns the layers that every tenant shares. */
    public Layers shared() {
        return new Layers(NONE, at(StateScope.PROJECT), at(StateScope.USER), defaults);
    }

    /** Returns a tenant's own problems, or for any other scope those of all. */
    public List<Problem> problems(StateScope viewer) {
        if (viewer.tenantId().isPresent()) {
            return new ArrayList<>(problems.getOrDefault(viewer, List.of()));
        }
        List<Problem> all = new ArrayList<>();
        problems.values().forEach(all::addAll);
        unknownTenants.forEach(unknown -> all.add(unknown.problem()));
        return all;
    }

    /** Throws if a scope's states are damaged and there are no last good ones to go on with. */
    public void requireReadable(StateScope scope) {
        Problem damage = unknownTenants.stream()
                .filter(unknown -> unknown.isOwner().test(scope))
                .map(UnknownTenant::problem)
                .findFirst()
                .orElse(unreadable.get(scope));
        if (damage != null) {
            throw new StateStoreException(describe(damage), null);
        }
    }

    /** Returns a problem's place and message, for an exception or the status. */
    public static String describe(Problem problem) {
        return Text.place(problem.location(), problem.line()) + ": " + problem.message();
    }

    public Update update() {
        return new Update();
    }

    /** What one call to the store found out. */
    public final class Update implements StateStore.Copy {

        private final Map<StateScope, Map<String, SkillState>> next = new HashMap<>();
        private final Map<StateScope, List<Problem>> reported = new HashMap<>();
        private final Map<StateScope, Map<String, SkillState>> replaced = new HashMap<>();

        private final List<UnknownTenant> unknown = new ArrayList<>(unknownTenants);
        private final List<Step> steps = new ArrayList<>();

        private long position = revision;

        private Map<String, SkillState> now(StateScope scope) {
            return next.getOrDefault(scope, at(scope));
        }

        private Layers layers(StateScope scope) {
            return new Layers(
                    scope.tenantId().isPresent() ? now(scope) : NONE,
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
                replace(scope, states.getOrDefault(scope, NONE));
            }
        }

        @Override
        public void replace(StateScope scope, Map<String, SkillState> states) {
            reported.put(scope, new ArrayList<>());
            if (scope.equals(StateScope.PROJECT)) {
                unknown.clear();
            }
            Map<String, SkillState> old = now(scope);
            if (!isSame(old, states)) {
                replaced.putIfAbsent(scope, old);
                next.put(scope, new TreeMap<>(states));
            }
        }

        /** Compares in order first: for two sorted maps, that is ten times quicker than a look-up of each name. */
        private static boolean isSame(Map<String, SkillState> a, Map<String, SkillState> b) {
            Iterator<Map.Entry<String, SkillState>> other = b.entrySet().iterator();
            return a.size() == b.size()
                    && (a.entrySet().stream().allMatch(entry -> entry.equals(other.next())) || a.equals(b));
        }

        /**
         * Turns the differences in the replaced scopes into steps. The order of other processes' writes is not known, so
         * the user and project stores change together. One after the other, they could report a state that never held.
         */
        private void stepsFromReplaced() {
            Layers shared = new Layers(
                    NONE,
                    replaced.getOrDefault(StateScope.PROJECT, now(StateScope.PROJECT)),
                    replaced.getOrDefault(StateScope.USER, now(StateScope.USER)),
                    defaults);
            Set<String> told = new HashSet<>();
            List<StateScope> scopes = new ArrayList<>(loaded ? replaced.keySet() : Set.of());
            scopes.sort(
                    Comparator.comparing((StateScope scope) -> scope.tenantId().isPresent())
                            .thenComparing(StateScope::toString));
            for (StateScope scope : scopes) {
                Map<String, SkillState> old = requireNonNull(replaced.get(scope));
                boolean tenant = scope.tenantId().isPresent();
                Set<String> names = new TreeSet<>(old.keySet());
                names.addAll(now(scope).keySet());
                for (String name : names) {
                    SkillState state = now(scope).get(name);
                    if (old.get(name) != state && (tenant || told.add(name))) {
                        step(
                                scope,
                                new Write(scope, name, state, "", clock.instant(), true),
                                old.get(name),
                                tenant ? layers(scope).withTenant(old) : shared);
                    }
                }
            }
            replaced.clear();
        }

        @Override
        public void change(StateScope scope, String name, @Nullable SkillState state, String actor, Instant time) {
            apply(scope, new Write(scope, name, state, actor, time, true));
        }

        /** Adds a write that the store has made durable in a scope. */
        public void apply(StateScope scope, Write write) {
            stepsFromReplaced();
            SkillState old = now(scope).get(write.name());
            if (old != write.state()) {
                Layers before = layers(scope).only(entriesWith.apply(write.name()));
                next.computeIfAbsent(scope, key -> new TreeMap<>(at(scope)))
                        .compute(write.name(), (name, state) -> write.state());
                step(scope, write, old, before);
            }
        }

        private void step(StateScope scope, Write write, @Nullable SkillState old, Layers before) {
            if (loaded && !OffSwitches.isMark(write.name())) {
                List<String> entries = entriesWith.apply(write.name());
                boolean offSwitch = scope.equals(StateScope.PROJECT)
                        && (old == SkillState.DISABLE || write.state() == SkillState.DISABLE);
                steps.add(new Step(write, before.only(entries), layers(scope).only(entries), offSwitch));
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

        @Override
        public void reportUnknownTenant(Predicate<StateScope> isOwner, Problem problem) {
            unknown.add(new UnknownTenant(isOwner, problem));
        }

        /** Returns the shared layers as they will be. */
        public Layers shared() {
            return layers(StateScope.PROJECT);
        }

        /** Returns the scopes that it changes, as they will be. */
        public Map<StateScope, Map<String, SkillState>> changed() {
            return next;
        }

        /** Makes it take effect, and returns the writes in order. */
        public List<Step> commit() {
            stepsFromReplaced();
            // A tenant is marked as unreadable before its states change, and the mark is lifted only after they have.
            Set<StateScope> readable = new HashSet<>();
            reported.forEach((scope, found) -> found.stream()
                    .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                    .findFirst()
                    .filter(error -> at(scope).isEmpty() || unreadable.containsKey(scope))
                    .ifPresentOrElse(error -> unreadable.put(scope, error), () -> readable.add(scope)));
            next.forEach((scope, states) -> stored.compute(scope, (key, old) -> states.isEmpty() ? null : states));
            reported.forEach((scope, found) ->
                    problems.compute(scope, (key, old) -> found.isEmpty() ? null : List.copyOf(found)));
            readable.forEach(unreadable::remove);
            unknownTenants = List.copyOf(unknown);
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
