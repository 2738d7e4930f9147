package io.skillregistry.publish;

import io.skillregistry.SkillException;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Purges a version or erases a tenant, in the two entries that {@link RepositoryLog} describes. It serves one call. */
final class Deletion {

    private final Replica replica;
    private final Rules caller;
    private final Instant now;

    Deletion(Replica replica, String tenant) {
        this.replica = replica;
        this.caller = replica.rules(tenant);
        this.now = caller.registry().settings().clock().instant();
    }

    /** Returns the versions, of any tenant, that still hold one of the purged one's files. */
    List<SkillVersion> purge(String name, int number) {
        Set<String> files = new HashSet<>();
        replica.write(
                caller,
                histories -> {
                    SkillVersion version = histories.version(name, number);
                    String cannot = "Cannot purge version " + number + " of " + Text.quote(name) + ". ";
                    if (version.status() == Status.RELEASED || version.status() == Status.STAGED) {
                        throw new SkillException(cannot + "It is being served. First withdraw or unstage it.");
                    }
                    if (!replica.settings().store().canErase()) {
                        throw new SkillException(cannot
                                + "The RepositoryStore cannot delete. Implement its canErase and appendAndErase.");
                    }
                    version.storedFiles().forEach(file -> files.add(file.id()));
                    return version.status() == Status.PURGED
                            ? List.of()
                            : List.of(Change.of(Action.PURGED, version, ""));
                },
                histories -> true);
        sweep();
        return replica.log()
                .allVersions()
                .filter(other -> other.storedFiles().stream().anyMatch(file -> files.contains(file.id())))
                .toList();
    }

    /** Voids the tenant's versions and takes it off every stage. Returns what remains. */
    List<String> eraseTenant() {
        List<String> remains = replica.log().latest(caller.tenant()).all().stream()
                .flatMap(version -> version.origin().stream())
                .map(origin -> "Its skills in the git source " + Text.quote(origin.source())
                        + ", if that still has them. They would come back as pending versions.")
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
        try {
            replica.log()
                    .write(
                            "",
                            caller.actor(),
                            now,
                            null,
                            shared -> shared.allStaged().stream()
                                    .flatMap(version -> offStage(version).stream())
                                    .toList(),
                            shared -> true);
            replica.log().erase(caller.tenant(), caller.actor(), now);
        } finally {
            replica.serveAndTell(Cause.CALLER);
        }
        sweep();
        RepositoryStore store = replica.settings().store();
        if (!store.canErase()) {
            remains.add("The bytes of its versions, in " + store.description() + ", which cannot erase.");
        }
        return remains;
    }

    private Optional<Change> offStage(SkillVersion version) {
        return version.stage()
                .filter(stage -> stage.tenantIds().contains(caller.tenant()))
                .map(stage -> {
                    String[] others = stage.tenantIds().stream()
                            .filter(id -> !id.equals(caller.tenant()))
                            .toArray(String[]::new);
                    return others.length == 0 && stage.percentage() == 0
                            ? Change.of(Action.UNSTAGED, version, "")
                            : Change.staged(
                                    version, Stage.percent(stage.percentage()).tenants(others));
                });
    }

    private void sweep() {
        try {
            replica.log().sweep(now);
        } catch (StateStoreException e) {
            throw new StateStoreException(
                    "The step is in the log, but the bytes are not deleted yet. Each poll tries again. "
                            + e.getMessage(),
                    e);
        }
    }
}
