package io.skillregistry;

import io.skillregistry.internal.state.StateFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps states. The registry holds a copy in memory and answers every read from that; a store keeps the copy up to
 * date and makes writes durable.
 *
 * <p>One registry makes one call at a time, from any thread. If a call throws, nothing that it told the {@link Copy}
 * counts: a failed write changes nothing, a failed first read fails start-up, and a later one keeps the last states.
 */
public interface StateStore {

    /** Brings the copy up to date. Called at start-up, at each reload and at each {@link #pollInterval()}. */
    void read(Copy copy);

    /**
     * Stores one state durably, or clears it if {@code state} is null. It also tells the copy what others wrote before
     * this write; the registry adds the write itself.
     */
    void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy);

    /** Deletes the record of an erased tenant's past writes, for a store that keeps one. Its states are already cleared. */
    default void eraseHistory(StateScope tenant) {}

    /** Returns how often the registry should read by itself, for a store that replicas share. */
    default Optional<Duration> pollInterval() {
        return Optional.empty();
    }

    /** Returns the scope that holds the given scope's states, for a store in which two are one. */
    default StateScope storedAs(StateScope scope) {
        return scope;
    }

    /** Returns where the states are kept, for logs and health. It must hold no secret. */
    default String description() {
        return getClass().getName();
    }

    /** Returns a store that lasts as long as the object does. Several registries may share it. */
    static StateStore inMemory() {
        Map<StateScope, Map<String, SkillState>> states = new HashMap<>();
        return new StateStore() {
            @Override
            public synchronized void read(Copy copy) {
                copy.replaceAll(states);
            }

            @Override
            public synchronized void write(
                    StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
                for (StateScope each : List.of(StateScope.USER, StateScope.PROJECT, scope)) {
                    copy.replace(each, states.getOrDefault(each, Map.of()));
                }
                states.computeIfAbsent(scope, key -> new TreeMap<>()).compute(name, (key, old) -> state);
            }

            @Override
            public String description() {
                return "memory";
            }
        };
    }

    /** Returns the default store on other files. Tenants' states go in a folder beside the project file. */
    static StateStore files(Path userFile, Path projectFile) {
        return new StateFiles(userFile, projectFile);
    }

    /**
     * The registry's copy of the states. Valid only during one call and on its thread; nothing here fails. Not meant to be
     * implemented by applications: it may gain methods. To test a store, build a registry on it.
     */
    interface Copy {

        /** Says that these are all the stored states: a scope that is left out is empty. */
        void replaceAll(Map<StateScope, Map<String, SkillState>> states);

        /** Says that these are all the states of one scope. */
        void replace(StateScope scope, Map<String, SkillState> states);

        /** Tells of one write by someone else, for a store that keeps a log. Call it in the order of the writes. */
        void change(StateScope scope, String name, @Nullable SkillState state, String actor, Instant time);

        /** Returns how far into the store's log this copy is: the last {@link #advanceTo}, or -1 at first. */
        long revision();

        /** Records how far into the store's log this copy now is. */
        void advanceTo(long revision);

        /**
         * Reports a problem with one scope, until that scope is next replaced. An error in the user's or the project's
         * scope fails start-up. An error in a tenant's scope fails that tenant alone, unless it has last good states.
         */
        void report(StateScope scope, Problem problem);

        /**
         * Reports that a tenant's states are too damaged to say whose they are, until the project's scope is next
         * replaced. A tenant that passes the test fails, as its states are not known.
         */
        void reportUnknownTenant(Predicate<StateScope> isOwner, Problem problem);
    }
}
