package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Origin;
import io.skillregistry.publish.SkillVersion.Report;
import io.skillregistry.publish.SkillVersion.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps that follow a publication, on one tenant's versions or on the shared ones. It serves one call.
 *
 * <p>A stage always ends by a step of its own, unless its version is released, so the history shows when and by whom.
 */
final class Review {

    private static final int MAX_REASON = 2000;
    private static final int MAX_REPORT_BYTES = 8 << 20;

    private final Replica replica;
    private final Rules rules;

    Review(Replica replica, String tenant) {
        this.replica = replica;
        this.rules = replica.rules(tenant);
    }

    SkillVersion release(String name, int number) {
        return release(List.of(latest().version(name, number))).get(0);
    }

    List<SkillVersion> release(Origin origin) {
        return release(undecided(origin));
    }

    private List<SkillVersion> release(List<SkillVersion> versions) {
        Map<String, String> takenNames = prepareToServe(versions);
        return change(versions, (histories, version) -> {
            if (version.status() == Status.RELEASED) {
                return List.of();
            }
            checkServing("release", histories, version, takenNames);
            return List.of(Change.of(Action.RELEASED, version, ""));
        });
    }

    SkillVersion stage(String name, int number, Stage stage) {
        if (stage.tenantIds().isEmpty() && stage.percentage() == 0) {
            throw new IllegalArgumentException(
                    "A stage needs a tenant, or a percent above 0. To end one, unstage the skill.");
        }
        if (!rules.tenant().isEmpty() && !Set.of(rules.tenant()).containsAll(stage.tenantIds())) {
            throw new IllegalArgumentException("A tenant's own skill cannot be staged for another tenant.");
        }
        List<SkillVersion> one = List.of(latest().version(name, number));
        Map<String, String> takenNames = prepareToServe(one);
        return change(one, (histories, version) -> {
                    if (version.status() == Status.RELEASED) {
                        refuse("stage", version, "It is released, so everyone has it.");
                    }
                    if (version.stage().equals(Optional.of(stage))) {
                        return List.of();
                    }
                    checkServing("stage", histories, version, takenNames);
                    return endStage(
                            histories.staged(name).filter(other -> other.number() != number),
                            Change.staged(version, stage));
                })
                .get(0);
    }

    /** Returns why each name may not be served. It may load skills and read files, so it comes before the log is locked. */
    private Map<String, String> prepareToServe(List<SkillVersion> versions) {
        Map<String, String> takenNames = new HashMap<>();
        for (SkillVersion version : versions) {
            // Among sources precedence decides, as it does without review.
            (version.origin().isPresent() ? rules.checkProtected(version.name()) : rules.checkName(version.name()))
                    .ifPresent(why -> takenNames.put(version.name(), why));
            replica.files().verify(version);
        }
        return takenNames;
    }

    /** Throws unless a version may reach a model, for all or on a stage. */
    private void checkServing(String verb, Histories histories, SkillVersion version, Map<String, String> takenNames) {
        Optional.ofNullable(takenNames.get(version.name()))
                .or(() -> rules.checkRelease(version))
                .or(() -> rules.checkEvaluation(histories, version))
                .or(() -> rules.checkCount(histories, List.of(version.name())))
                .ifPresent(why -> refuse(verb, version, why));
    }

    SkillVersion unstage(String name) {
        Histories histories = latest();
        histories.require(name);
        return unstage(
                name,
                histories
                        .staged(name)
                        .orElseThrow(() -> new SkillException("No version of " + Text.quote(name) + " is staged."))
                        .number());
    }

    SkillVersion unstage(String name, int number) {
        return change(List.of(latest().version(name, number)), (histories, version) -> {
                    if (version.status() != Status.STAGED) {
                        refuse("unstage", version, "It is not staged.");
                    }
                    return endStage(Optional.of(version));
                })
                .get(0);
    }

    SkillVersion reject(String name, int number, String reason) {
        return reject(List.of(latest().version(name, number)), reason).get(0);
    }

    List<SkillVersion> reject(Origin origin, String reason) {
        return reject(undecided(origin), reason);
    }

    private List<SkillVersion> reject(List<SkillVersion> versions, String reason) {
        String why = Text.cutWithNote(reason, MAX_REASON);
        return change(versions, (histories, version) -> {
            if (version.status() == Status.RELEASED) {
                refuse("reject", version, "It is released. First withdraw the skill, or release another version.");
            }
            return version.status() == Status.REJECTED || version.status() == Status.PURGED
                    ? List.of()
                    : endStage(
                            Optional.of(version).filter(same -> same.status() == Status.STAGED),
                            Change.of(Action.REJECTED, version, why));
        });
    }

    /** Stops serving a name. If a number is given, it must be that of the released version. */
    void withdraw(String name, @Nullable Integer number) {
        replica.write(
                rules,
                histories -> {
                    histories.require(name);
                    if (number != null && histories.version(name, number).status() != Status.RELEASED) {
                        refuse("withdraw", histories.version(name, number), "It is not the released version.");
                    }
                    return endStage(
                            histories.staged(name),
                            histories.released(name).stream()
                                    .map(version -> Change.of(Action.WITHDRAWN, version, ""))
                                    .toArray(Change[]::new));
                },
                histories -> true);
    }

    SkillVersion recordEvaluation(String name, int number, Evaluation evaluation, String report) {
        SkillVersion evaluated = latest().version(name, number);
        byte[] bytes = report.getBytes(UTF_8);
        if (bytes.length > MAX_REPORT_BYTES || !evaluation.digest().equals(evaluated.digest())) {
            throw new IllegalArgumentException(
                    "A report must be of the version's own content, and at most " + MAX_REPORT_BYTES + " bytes.");
        }
        Manifest.File file = new Manifest.File(ContentDigest.sha256(bytes), bytes.length, false);
        return replica.write(
                rules,
                () -> {
                    replica.files().write(List.of(file), hash -> bytes);
                },
                histories -> {
                    SkillVersion version = histories.version(name, number);
                    if (version.status() == Status.PURGED || !version.digest().equals(evaluation.digest())) {
                        refuse("evaluate", version, "It was purged.");
                    }
                    return List.of(Change.evaluated(version, new Report(evaluation, file)));
                },
                histories -> histories.version(name, number));
    }

    private static List<Change> endStage(Optional<SkillVersion> staged, Change... then) {
        return Stream.concat(staged.map(version -> Change.of(Action.UNSTAGED, version, "")).stream(), Stream.of(then))
                .toList();
    }

    private List<SkillVersion> undecided(Origin origin) {
        List<SkillVersion> all = latest().all().stream()
                .filter(version -> version.origin().equals(Optional.of(origin)))
                .toList();
        if (all.isEmpty()) {
            throw new IllegalArgumentException("No version came from the commit " + Text.quote(origin.commit())
                    + " of the source " + Text.quote(origin.source()) + ".");
        }
        return all.stream()
                .filter(version -> version.status() == Status.PENDING || version.status() == Status.STAGED)
                .toList();
    }

    private Histories latest() {
        return replica.log().latest(rules.tenant());
    }

    /** Writes what is decided for each version in one entry, and returns the versions as that leaves them. */
    private List<SkillVersion> change(
            List<SkillVersion> versions, BiFunction<Histories, SkillVersion, List<Change>> decide) {
        return replica.write(
                rules,
                histories -> versions.stream()
                        .flatMap(version -> decide.apply(histories, current(histories, version)).stream())
                        .toList(),
                histories -> versions.stream()
                        .map(version -> current(histories, version))
                        .toList());
    }

    /** After a tenant is erased or a backup is restored, the same name and number can stand for other content. */
    private static SkillVersion current(Histories histories, SkillVersion version) {
        SkillVersion now = histories.version(version.name(), version.number());
        if (!now.summary().contentHash().equals(version.summary().contentHash())) {
            refuse("change", version, "It has been replaced meanwhile. Look at it again.");
        }
        return now;
    }

    private static void refuse(String verb, SkillVersion version, String why) {
        throw new SkillException(
                "Cannot " + verb + " version " + version.number() + " of " + Text.quote(version.name()) + ". " + why);
    }
}
