package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Report;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.ByteArrayInputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides on the steps that follow a publication, and takes them. The steps on several versions are taken all or none.
 *
 * <p>A stage always ends by a step of its own, unless its version is released, so the history shows when and by whom.
 */
record Review(Caller caller) {

    private static final int MAX_REASON = 2000;
    private static final int MAX_REPORT_BYTES = 8 << 20;

    List<SkillVersion> release(List<SkillVersion> versions, boolean mayRollBack) {
        Map<String, String> takenNames = prepareToServe(versions);
        return change(versions, (histories, version) -> {
            if (version.status() == Status.RELEASED) {
                return List.of();
            }
            int released =
                    histories.released(version.name()).map(SkillVersion::number).orElse(0);
            if (released > version.number() && !mayRollBack) {
                throw refusal(
                        "release",
                        version,
                        "The later version " + released + " is released, so nothing of this commit was."
                                + " Reject this version first, or release it alone to roll back.");
            }
            checkServing("release", histories, version, takenNames);
            return List.of(Change.of(Action.RELEASED, version));
        });
    }

    SkillVersion stage(SkillVersion chosen, Stage stage) {
        if (stage.tenantIds().isEmpty() && stage.percentage() == 0) {
            throw new IllegalArgumentException(
                    "A stage needs a tenant, or a percent above 0. To end one, unstage the skill.");
        }
        if (!caller.tenant().isEmpty() && !Set.of(caller.tenant()).containsAll(stage.tenantIds())) {
            throw new IllegalArgumentException("A tenant's own skill cannot be staged for another tenant.");
        }
        Map<String, String> takenNames = prepareToServe(List.of(chosen));
        return change(chosen, (histories, version) -> {
            if (version.status() == Status.RELEASED) {
                throw refusal("stage", version, "It is released, so everyone has it.");
            }
            if (version.stage().equals(Optional.of(stage))) {
                return List.of();
            }
            checkServing("stage", histories, version, takenNames);
            Optional<SkillVersion> other = histories.staged(version.name()).filter(staged -> !staged.equals(version));
            return endStage(other, Optional.of(Change.staged(version, stage)));
        });
    }

    /** Returns why each name may not be served. It may load skills and read files, so it comes before the log is locked. */
    private Map<String, String> prepareToServe(List<SkillVersion> versions) {
        Map<String, String> takenNames = new HashMap<>();
        for (SkillVersion version : versions) {
            // Among sources precedence decides, as it does without review.
            String name = version.name();
            Optional<String> taken =
                    version.origin().isPresent() ? caller.checkProtected(name) : caller.checkName(name);
            taken.ifPresent(why -> takenNames.put(name, why));
            caller.replica().files.verify(version);
        }
        return takenNames;
    }

    /** Throws unless a version may reach a model, for all or on a stage. */
    private void checkServing(String verb, Histories histories, SkillVersion version, Map<String, String> takenNames) {
        Optional.ofNullable(takenNames.get(version.name()))
                .or(() -> checkReleasable(version))
                .or(() -> checkEvaluation(histories, version))
                .or(() -> caller.checkCount(histories, List.of(version.name())))
                .ifPresent(why -> {
                    throw refusal(verb, version, why);
                });
    }

    private Optional<String> checkReleasable(SkillVersion version) {
        if (version.status() == Status.REJECTED) {
            return Optional.of("It was rejected. Publish a corrected version.");
        }
        if (version.status() == Status.PURGED) {
            return Optional.of("It was purged. Publish it again.");
        }
        if (!caller.replica()
                .allowedNames
                .getOrDefault(version.content().source(), name -> true)
                .test(version.name())) {
            return Optional.of("Its source's 'include' or 'exclude' leaves the skill out. Change that first.");
        }
        String publisher = version.steps().get(0).actor();
        String actor = caller.actor();
        if (caller.settings().separateReleaser()
                && (actor.isEmpty() || publisher.isEmpty() || actor.equals(publisher))) {
            return Optional.of("skills.repository.separate-releaser needs a known publisher and another known releaser,"
                    + " but they are " + Text.quote(publisher) + " and " + Text.quote(actor) + ".");
        }
        return Optional.empty();
    }

    /** Refuses a version with no passing evaluation, if one is required. A roll-back never waits for one. */
    private Optional<String> checkEvaluation(Histories histories, SkillVersion version) {
        if (!caller.settings().requireEvaluation() || version.wasEverReleased()) {
            return Optional.empty();
        }
        String needed = "skills.repository.require-evaluation needs a passing evaluation, but ";
        Evaluation latest = version.evaluation().orElse(null);
        if (latest == null) {
            return Optional.of(needed + "it has had none. Evaluate it.");
        }
        if (!latest.passed()) {
            return Optional.of(needed + "its latest did not pass. See the report.");
        }
        // With no model, no assertion and no negative case is checked, and any skill passes while the list has room.
        if (latest.model().isEmpty()) {
            return Optional.of(
                    needed + "its latest had no model, so none of its cases was run. Evaluate it with a model.");
        }
        return histories
                .released(version.name())
                .filter(released -> !released.digest().equals(latest.baseline()))
                .map(released -> needed + "its latest did not cover the cases of the released version "
                        + released.number() + ". Evaluate it again.");
    }

    SkillVersion unstage(SkillVersion chosen) {
        return change(chosen, (histories, version) -> {
            if (version.status() != Status.STAGED) {
                throw refusal("unstage", version, "It is not staged.");
            }
            return List.of(Change.of(Action.UNSTAGED, version));
        });
    }

    List<SkillVersion> reject(List<SkillVersion> versions, String reason) {
        return change(versions, (histories, version) -> {
            if (version.status() == Status.RELEASED) {
                throw refusal(
                        "reject", version, "It is released. First withdraw the skill, or release another version.");
            }
            if (version.status() == Status.REJECTED || version.status() == Status.PURGED) {
                return List.of();
            }
            Change rejected = Change.rejected(version, Text.cutWithNote(reason, MAX_REASON));
            return endStage(Optional.of(version).filter(SkillVersion::isServed), Optional.of(rejected));
        });
    }

    /** Stops serving a name. If a number is given, it must be that of the released version. */
    void withdraw(String name, @Nullable Integer number) {
        caller.write(histories -> {
            if (number != null && histories.version(name, number).status() != Status.RELEASED) {
                throw refusal("withdraw", histories.version(name, number), "It is not the released version.");
            }
            Optional<SkillVersion> released = histories.require(name).released(name);
            return endStage(histories.staged(name), released.map(version -> Change.of(Action.WITHDRAWN, version)));
        });
    }

    void recordEvaluation(SkillVersion evaluated, Evaluation evaluation, String report) {
        byte[] bytes = report.getBytes(UTF_8);
        if (bytes.length > MAX_REPORT_BYTES || !evaluation.digest().equals(evaluated.digest())) {
            throw new IllegalArgumentException(
                    "A report must be of the version's own content, and at most " + MAX_REPORT_BYTES + " bytes.");
        }
        Manifest.File file = new Manifest.File(ContentDigest.sha256(bytes), bytes.length, false);
        Runnable store = () -> caller.replica().files.write(List.of(file), hash -> new ByteArrayInputStream(bytes));
        Function<Histories, List<Change>> decide = histories -> {
            if (current(histories, evaluated).status() == Status.PURGED) {
                throw refusal("evaluate", evaluated, "It was purged.");
            }
            if (histories.isPurged(evaluated.name(), evaluation.baseline())) {
                throw refusal(
                        "evaluate", evaluated, "The version that it was compared with was purged. Evaluate it again.");
            }
            return List.of(Change.evaluated(evaluated, new Report(evaluation, file)));
        };
        caller.write(store, decide, histories -> true);
    }

    private static List<Change> endStage(Optional<SkillVersion> staged, Optional<Change> then) {
        return Stream.concat(staged.map(version -> Change.of(Action.UNSTAGED, version)).stream(), then.stream())
                .toList();
    }

    private SkillVersion change(SkillVersion version, BiFunction<Histories, SkillVersion, List<Change>> decide) {
        return change(List.of(version), decide).get(0);
    }

    /** Writes what is decided for each version in one entry, and returns the versions as that leaves them. */
    private List<SkillVersion> change(
            List<SkillVersion> versions, BiFunction<Histories, SkillVersion, List<Change>> decide) {
        return caller.write(
                () -> {},
                histories -> versions.stream()
                        .flatMap(version -> decide.apply(histories, current(histories, version)).stream())
                        .toList(),
                histories -> versions.stream()
                        .map(version -> current(histories, version))
                        .toList());
    }

    /** After a tenant is erased or a backup is restored, the same name and number can stand for other content. */
    static SkillVersion current(Histories histories, SkillVersion version) {
        SkillVersion now = histories.version(version.name(), version.number());
        if (!now.content().hash().equals(version.content().hash())) {
            throw refusal("change", version, "It has been replaced meanwhile. Look at it again.");
        }
        return now;
    }

    static SkillException refusal(String verb, SkillVersion version, String why) {
        return new SkillException(
                "Cannot " + verb + " version " + version.number() + " of " + Text.quote(version.name()) + ". " + why);
    }
}
