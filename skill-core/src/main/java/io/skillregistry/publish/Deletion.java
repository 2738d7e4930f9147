package io.skillregistry.publish;

import io.skillregistry.StateStoreException;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Purges a version or erases a tenant, in the two entries that {@link RepositoryLog} describes. */
record Deletion(Caller caller) {

    /** Returns the versions, of any tenant, that still hold one of the purged one's files. */
    List<SkillVersion> purge(SkillVersion chosen) {
        Set<String> files = new HashSet<>();
        caller.write(histories -> {
            SkillVersion version = Review.current(histories, chosen);
            if (version.isServed()) {
                throw Review.refusal("purge", version, "It is being served. First withdraw or unstage it.");
            }
            if (!caller.settings().store().canErase()) {
                throw Review.refusal(
                        "purge",
                        version,
                        "The RepositoryStore cannot delete. Implement its canErase and appendAndErase.");
            }
            version.storedFiles().forEach(file -> files.add(file.id()));
            return version.status() == Status.PURGED ? List.of() : List.of(Change.of(Action.PURGED, version));
        });
        sweep();
        return caller.replica()
                .log
                .allVersions()
                .filter(other -> other.storedFiles().stream().anyMatch(file -> files.contains(file.id())))
                .toList();
    }

    /** Voids the tenant's versions and takes it off every stage. Returns what remains. */
    List<String> eraseTenant() {
        Set<String> remains = new LinkedHashSet<>();
        for (SkillVersion version : caller.latest().all()) {
            version.origin()
                    .ifPresent(origin -> remains.add("Its skills in the git source " + Text.quote(origin.source())
                            + ", if that still has them. They would come back as pending versions."));
        }
        new Caller(caller.replica(), caller.registry(), "", caller.actor(), caller.cause())
                .write(shared ->
                        shared.allStaged().stream().flatMap(this::offStage).toList());
        try {
            caller.replica().log.erase(caller);
        } finally {
            caller.replica().reloadAndNotify(Cause.CALLER);
        }
        sweep();
        RepositoryStore store = caller.settings().store();
        if (!store.canErase()) {
            remains.add("The bytes of its versions, in " + store.description() + ", which cannot erase.");
        }
        return List.copyOf(remains);
    }

    private Stream<Change> offStage(SkillVersion version) {
        Stage stage = version.stage().orElseThrow();
        Set<String> others = new HashSet<>(stage.tenantIds());
        if (!others.remove(caller.tenant())) {
            return Stream.empty();
        }
        return Stream.of(
                others.isEmpty() && stage.percentage() == 0
                        ? Change.of(Action.UNSTAGED, version)
                        : Change.staged(version, new Stage.Audience(others, stage.percentage())));
    }

    private void sweep() {
        try {
            caller.replica().log.sweep(caller.now());
        } catch (StateStoreException e) {
            throw new StateStoreException(
                    "The step is in the log, but the bytes are not deleted yet. Each poll tries again. "
                            + e.getMessage(),
                    e);
        }
    }
}
