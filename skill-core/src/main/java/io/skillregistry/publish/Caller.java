package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Someone who changes one tenant's versions or the shared ones, and the names and the room that they may take. Each
 * check returns its reason to refuse, or nothing.
 *
 * @param tenant whose skills these are, or {@code ""} for the skills that all share
 * @param actor who is calling, or {@code ""} if that is not known
 * @param cause whether the caller waits for the listeners
 */
record Caller(Replica replica, LiveRegistry registry, String tenant, String actor, Cause cause) {

    RepositorySettings settings() {
        return replica.settings;
    }

    Instant now() {
        return registry.settings().clock().instant();
    }

    /** Returns the histories with all that other replicas have written. */
    Histories latest() {
        return replica.log.latest(tenant);
    }

    /** Writes as {@link RepositoryLog#write} does, and returns when the registry serves it and listeners have heard a user's step. */
    <T> T write(Runnable storeFiles, Function<Histories, List<Change>> decide, Function<Histories, T> result) {
        try {
            return replica.log.write(this, storeFiles, decide, result);
        } finally {
            replica.reloadAndNotify(cause);
        }
    }

    /** Does the same for steps that name no new file and have no result. */
    void write(Function<Histories, List<Change>> decide) {
        write(() -> {}, decide, histories -> true);
    }

    /** Does the same for new versions, from an upload or from a source. */
    <T> T publish(
            List<SkillContent> skills,
            StoredFiles.Bytes bytes,
            Function<Histories, List<Change>> decide,
            Function<Histories, T> result) {
        List<Manifest.File> files = skills.stream()
                .flatMap(skill -> skill.files().all().values().stream())
                .toList();
        return write(() -> replica.files.write(files, bytes), decide, result);
    }

    /** Refuses a tenant a name that is protected. */
    Optional<String> checkProtected(String name) {
        if (!tenant.isEmpty() && registry.settings().load().isProtected(name)) {
            return Optional.of(
                    "The name " + Text.quote(name) + " is protected by skills.tenants.protected. Choose another.");
        }
        return Optional.empty();
    }

    /** Refuses a name that is protected, or that a deployed skill has as its name or its command. */
    Optional<String> checkName(String name) {
        Optional<String> isProtected = checkProtected(name);
        if (isProtected.isPresent() || settings().overrideDeployed()) {
            return isProtected;
        }
        return registry.deployedAs(Definition.commandName(name), tenant)
                .map(
                        deployed -> "The skill " + Text.quote(deployed)
                                + " came with the deployment. Choose another name, or set skills.repository.override-deployed=true.");
    }

    /** Refuses a tenant more skills than it may have. A skill counts while a version of it is released, staged or pending. */
    Optional<String> checkCount(Histories histories, List<String> added) {
        if (tenant.isEmpty()) {
            return Optional.empty();
        }
        Set<String> names = new HashSet<>();
        histories.all().stream().filter(SkillVersion::isCurrent).forEach(version -> names.add(version.name()));
        int most = registry.settings().load().tenantSkills();
        return names.addAll(added) && names.size() > most
                ? Optional.of("A tenant may have " + most
                        + " skills. Withdraw or reject one, or raise the limit skills.limits.tenant-skills.")
                : Optional.empty();
    }

    /** Refuses a tenant more bytes than its quota. Equal files count once, and other tenants' make no difference. */
    Optional<String> checkQuota(Histories histories, List<SkillContent> added) {
        if (tenant.isEmpty() || added.isEmpty()) {
            return Optional.empty();
        }
        long quota = settings().tenantQuota();
        List<SkillContent> all = Stream.concat(histories.all().stream().map(SkillVersion::content), added.stream())
                .toList();
        // Finding the equal files reads every version's list, which matters only near the quota.
        if (all.stream().mapToLong(SkillContent::weight).sum() <= quota) {
            return Optional.empty();
        }
        Set<String> counted = new HashSet<>();
        long bytes = all.stream()
                .flatMap(content -> content.files().all().values().stream())
                .mapToLong(file -> SkillContent.BYTES_PER_LISTED_FILE + (counted.add(file.id()) ? file.size() : 0))
                .sum();
        return bytes > quota
                ? Optional.of("The tenant's versions would take " + bytes + " bytes, and its quota is " + quota
                        + ". Purge old versions, or raise skills.repository.tenant-quota.")
                : Optional.empty();
    }
}
