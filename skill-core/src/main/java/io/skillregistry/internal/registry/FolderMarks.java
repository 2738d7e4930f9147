package io.skillregistry.internal.registry;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SkillLayers;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.Text;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link OffSwitches#mark folder mark} stored for each skill that is off and needs one, whoever turned it off. */
final class FolderMarks {
    /** The longest name that a database keeps. */
    private static final int LONGEST = 255;

    private final Snapshots snapshots;
    private final StoreAccess store;

    /** The marks that could not be stored, as in a read-only file. They are not tried again. */
    private final Set<String> failed = ConcurrentHashMap.newKeySet();

    /** The catalog whose skills were last held against the patterns and the settings files. */
    private volatile WeakReference<Catalog> checked = new WeakReference<>(Catalog.EMPTY);

    FolderMarks(Snapshots snapshots, StoreAccess store) {
        this.snapshots = snapshots;
        this.store = store;
    }

    void updateShared() {
        update(StateScope.USER);
        update(StateScope.PROJECT);
        Catalog shared = snapshots.catalog();
        boolean isConfigured = shared.switches().isSet()
                || snapshots.shared().layers().defaults().rules().stream()
                        .anyMatch(rule -> rule.state() == SkillState.DISABLE);
        if (isConfigured && !shared.equals(checked.get())) {
            checked = new WeakReference<>(shared);
            shared.all().stream()
                    .filter(skill ->
                            isConfiguredOff(skill.fullName()) && !isConfiguredOff(SkillLayers.folderName(skill)))
                    .forEach(skill -> add(StateScope.PROJECT, skill));
        }
    }

    private boolean isConfiguredOff(String name) {
        Defaults.Rule rule = snapshots.shared().layers().defaults().match(name);
        return (rule != null && rule.state() == SkillState.DISABLE)
                || snapshots.catalog().switches().turnsOff(name);
    }

    private void add(StateScope scope, Definition skill) {
        SkillLayers.mark(skill.fullName(), skill)
                .filter(mark ->
                        mark.length() <= LONGEST && !snapshots.states.at(scope).containsKey(mark))
                .ifPresent(mark -> write(scope, mark, SkillState.DISABLE));
    }

    /** Adds the marks that a scope lacks, and removes those of skills that are no longer off. It never throws. */
    void update(StateScope scope) {
        Map<String, SkillState> stored = snapshots.states.at(scope);
        Catalog shared = snapshots.catalog();
        Catalog own = snapshots.inUse.loaded(scope);
        stored.forEach((entry, state) -> {
            if (OffSwitches.isMark(entry)) {
                String name = OffSwitches.nameOf(entry);
                // A mark in another state is that of an erasure.
                if (state == SkillState.DISABLE && stored.get(name) != SkillState.DISABLE && !isConfiguredOff(name)) {
                    write(scope, entry, null);
                }
            } else if (state == SkillState.DISABLE) {
                Stream.of(own.get(entry), shared.get(entry))
                        .filter(Objects::nonNull)
                        .forEach(skill -> add(scope, skill));
            }
        });
    }

    private void write(StateScope scope, String mark, @Nullable SkillState state) {
        try {
            if (!failed.contains(scope + mark)) {
                store.write(scope, mark, state, Cause.BACKGROUND);
            }
        } catch (StateStoreException e) {
            failed.add(scope + mark);
            RegistryLog.failure(
                    "The folder of the skill " + Text.quote(OffSwitches.nameOf(mark)),
                    "cannot be stored with its state. Name the folder after the skill, so that off follows it through a change of name. "
                            + e.getMessage(),
                    null);
        }
    }
}
