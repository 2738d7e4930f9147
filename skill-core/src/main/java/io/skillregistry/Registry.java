package io.skillregistry;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds skills, keeps their states and tells listeners what changes. One instance lives as long as the application.
 *
 * <p>Safe for any number of threads. A write is durable before memory changes or anyone hears of it; if it fails it
 * throws {@link StateStoreException} and changes nothing. Methods that take a {@code name} accept what {@link
 * #findByPartialName} does, and throw {@link SkillNotFoundException} or {@link AmbiguousSkillException}. Not meant to be
 * implemented by applications: it may gain methods.
 */
public interface Registry extends SkillView, AutoCloseable {

    /** Starts a registry with every default. */
    static RegistryBuilder builder() {
        return new RegistryBuilder();
    }

    /** Stores a state, and returns the skill as it now stands: a higher layer may mask the write. */
    Skill setState(String name, SkillState state, StateScope scope);

    /** Stores {@code ENABLE}, so not {@code ACTIVE}, or {@code DISABLE}. */
    default Skill setEnabled(String name, boolean enabled, StateScope scope) {
        return setState(name, enabled ? SkillState.ENABLE : SkillState.DISABLE, scope);
    }

    /** Removes a stored state, so that the next layer decides, and returns the skill as it now stands. */
    Skill clearState(String name, StateScope scope);

    /**
     * Stores a state under exactly this full name, whether or not a skill has it. Use it to switch off a skill that only
     * a tenant has, or one that is not deployed yet. Unlike {@link #setState}, it cannot notice a misspelt name.
     *
     * @throws IllegalArgumentException if no skill could have the name
     */
    void putState(String fullName, SkillState state, StateScope scope);

    /** Removes the entry under exactly this full name, if there is one, whether or not a skill has that name. */
    void removeState(String fullName, StateScope scope);

    /** Returns one store's entries by full name, those for absent skills included. */
    Map<String, SkillState> statesAt(StateScope scope);

    /** Returns the full names that one store disables. */
    Set<String> disabledAt(StateScope scope);

    /** Says why a skill is in its state, and where it comes from. */
    Explanation explain(String name);

    /** Says why a skill is in its state for one tenant, and where it comes from. */
    Explanation explain(String name, String tenant);

    /** Fills the one observer slot; null clears it. */
    void setStateChangeObserver(@Nullable StateChangeObserver observer);

    /** Adds one of any number of listeners. */
    Subscription addListener(RegistryListener listener);

    /**
     * Adds the skills under a folder with a namespace, until they are removed. A missing folder is a problem.
     *
     * @throws IllegalArgumentException if the namespace is blank or the scope is not a plugin scope
     */
    void addPluginSkills(String namespace, Path directory, SkillScope scope);

    /** Removes every folder that {@link #addPluginSkills} added with this namespace. Stored states stay. */
    void removePluginSkills(String namespace);

    /**
     * Takes up changes to skills and stores. What cannot be read keeps its last good value and becomes a problem. It
     * waits up to five seconds for a slow tenant's skills, which are otherwise served when they arrive.
     */
    void reload();

    /**
     * Returns a live view with one tenant's states and own skills on top. If those cannot be read and there is no last
     * good copy of them, each read of the view throws a {@link SkillException}.
     *
     * @throws IllegalArgumentException if {@link StateScope#tenant} refuses the id
     */
    SkillView forTenant(String tenant);

    /** Returns how loading and the store are doing. */
    RegistryStatus status();

    /**
     * Ends the registry's threads and deletes its temporary files. Reads, writes and reloads still work, but nothing more
     * is indexed or unpacked.
     */
    @Override
    void close();
}
