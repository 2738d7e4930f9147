package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.SkillVersion.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides what one caller may publish and release. Each check returns its reason to refuse, or nothing.
 *
 * @param tenant whose skills these are, or {@code ""} for the skills that all share
 * @param actor who is calling, or {@code ""} if that is not known
 */
record Rules(RepositorySettings settings, LiveRegistry registry, String tenant, String actor) {

    /** Each file of each version counts this much towards a quota besides its bytes, for its place in the history. */
    private static final int BYTES_PER_LISTED_FILE = 1024;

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
        if (isProtected.isPresent() || settings.overrideDeployed()) {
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
        Stream.of(Status.RELEASED, Status.STAGED, Status.PENDING)
                .flatMap(status -> histories.withStatus(status).stream())
                .forEach(version -> names.add(version.name()));
        int most = registry.settings().load().tenantSkills();
        return names.addAll(added) && names.size() > most
                ? Optional.of("A tenant may have " + most
                        + " skills. Withdraw or reject one, or raise the limit skills.limits.tenant-skills.")
                : Optional.empty();
    }

    /** Refuses a tenant more bytes than its quota. What other tenants have stored makes no difference. */
    Optional<String> checkQuota(Histories histories, List<SkillContent> added) {
        if (tenant.isEmpty() || added.isEmpty()) {
            return Optional.empty();
        }
        // Reading every version's list of files is slow, and needless while equal files could be counted twice.
        if (Stream.concat(
                                histories.all().stream().map(SkillVersion::summary),
                                added.stream().map(StoredContent.Summary::of))
                        .mapToLong(each -> each.bytes() + BYTES_PER_LISTED_FILE * each.files())
                        .sum()
                <= settings.tenantQuota()) {
            return Optional.empty();
        }
        Set<String> counted = new HashSet<>();
        long bytes = 0;
        for (Supplier<SkillContent> content : Stream.<Supplier<SkillContent>>concat(
                        histories.all().stream().map(version -> version::content),
                        added.stream().map(each -> () -> each))
                .toList()) {
            for (Manifest.File file : content.get().files().values()) {
                bytes += BYTES_PER_LISTED_FILE + (counted.add(file.id()) ? file.size() : 0);
            }
        }
        return bytes > settings.tenantQuota()
                ? Optional.of("The tenant's versions would take " + bytes + " bytes, and its quota is "
                        + settings.tenantQuota() + ". Purge old versions, or raise skills.repository.tenant-quota.")
                : Optional.empty();
    }

    /** Refuses to release or stage a rejected or purged version, or one whose publisher may be the releaser if they have to differ. */
    Optional<String> checkRelease(SkillVersion version) {
        if (version.status() == Status.REJECTED) {
            return Optional.of("It was rejected. Publish a corrected version.");
        }
        if (version.status() == Status.PURGED) {
            return Optional.of("It was purged. Publish it again.");
        }
        String publisher = version.steps().get(0).actor();
        if (settings.separateReleaser() && (actor.isEmpty() || publisher.isEmpty() || actor.equals(publisher))) {
            return Optional.of("skills.repository.separate-releaser needs a known publisher and another known releaser,"
                    + " but they are " + Text.quote(publisher) + " and " + Text.quote(actor) + ".");
        }
        return Optional.empty();
    }

    /** Refuses a version with no passing evaluation, if one is required. A roll-back never waits for one. */
    Optional<String> checkEvaluation(Histories histories, SkillVersion version) {
        if (!settings.requireEvaluation()
                || version.steps().stream().anyMatch(step -> step.action() == SkillVersion.Action.RELEASED)) {
            return Optional.empty();
        }
        String needed = "skills.repository.require-evaluation needs a passing evaluation, but ";
        SkillVersion.Evaluation latest = version.evaluation().orElse(null);
        if (latest == null || !latest.passed()) {
            return Optional.of(needed
                    + (latest == null ? "it has had none. Evaluate it." : "its latest did not pass. See the report."));
        }
        return histories
                .released(version.name())
                .filter(released -> !released.digest().equals(latest.baseline()))
                .map(released -> needed + "its latest did not cover the cases of the released version "
                        + released.number() + ". Evaluate it again.");
    }
}
