package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One published content of a skill, with its status and history at the time it was asked for. Immutable. */
public final class SkillVersion {

    /** Where a version stands. */
    public enum Status {
        /** It awaits review, and is served to nobody. */
        PENDING,
        /** It is the one version of its name that is served. */
        RELEASED,
        /** It was released, and has been replaced or withdrawn since. It can be released again. */
        RETIRED,
        /** It can never be released. */
        REJECTED,
        /** It is served in place of the released version to those whom its {@link SkillVersion#stage()} names. */
        STAGED,
        /** Its files have been deleted for good. */
        PURGED
    }

    /** What someone did with a version. */
    public enum Action {
        PUBLISHED,
        RELEASED,
        REJECTED,
        WITHDRAWN,
        STAGED,
        UNSTAGED,
        EVALUATED,
        PURGED
    }

    /**
     * One step in a version's history.
     *
     * @param actor who took it, or {@code ""} if that is not known
     * @param reason why the version was rejected; otherwise {@code ""}
     */
    public record Step(Action action, String actor, Instant time, String reason) {}

    /**
     * Where a version came from, if it was not uploaded.
     *
     * @param source the id of the git source
     */
    public record Origin(String source, String commit) {}

    /**
     * The outcome of a version's latest evaluation. {@link SkillRepository#evaluationReport} gives the report.
     *
     * @param model the name of the model that was asked, or {@code ""} for none
     * @param digest the digest of the content that was evaluated
     * @param baseline the digest of the content that it was compared with, or {@code ""} for none
     */
    public record Evaluation(boolean passed, String model, String digest, String baseline) {}

    /** An evaluation, and the stored file that holds its report. */
    record Report(Evaluation evaluation, Manifest.File file) {}

    private final @Nullable Replica replica;
    private final String tenant;
    private final int number;
    private final SkillContent content;
    private final Status status;
    private final List<Step> steps;
    private final @Nullable Stage stage;
    private final @Nullable Report report;

    /** The replica is null for a version that is not in the log. */
    SkillVersion(
            @Nullable Replica replica,
            String tenant,
            int number,
            SkillContent content,
            Status status,
            List<Step> steps) {
        this(replica, tenant, number, content, status, steps, null, null);
    }

    private SkillVersion(
            @Nullable Replica replica,
            String tenant,
            int number,
            SkillContent content,
            Status status,
            List<Step> steps,
            @Nullable Stage stage,
            @Nullable Report report) {
        this.replica = replica;
        this.tenant = tenant;
        this.number = number;
        this.content = content;
        this.status = status;
        this.steps = steps;
        this.stage = stage;
        this.report = report;
    }

    /**
     * Makes a version of text files by path, for a test of a gate or a listener.
     *
     * @param tenant whose own skill it is, or {@code ""} for one that all share
     */
    public static SkillVersion of(
            String tenant, String name, int number, Status status, Map<String, String> files, Step... steps) {
        Map<String, Manifest.File> entries = new HashMap<>();
        files.forEach((path, text) -> {
            byte[] bytes = text.getBytes(UTF_8);
            entries.put(path, new Manifest.File(ContentDigest.sha256(bytes), bytes.length, false));
        });
        SkillFiles listed = new SkillFiles(name, Manifest.EMPTY.with(entries), Manifest.EMPTY, "", List.of());
        Step[] history = steps.length > 0 ? steps : new Step[] {new Step(Action.PUBLISHED, "", Instant.EPOCH, "")};
        return new SkillVersion(null, tenant, number, SkillContent.uploaded(name, listed), status, List.of(history));
    }

    /** Returns the version as a step of the log leaves it. */
    SkillVersion after(LogEntry.Change change, Step step) {
        Status next = switch (change.action()) {
            case PUBLISHED, EVALUATED -> status;
            case RELEASED -> Status.RELEASED;
            case REJECTED -> Status.REJECTED;
            case WITHDRAWN -> Status.RETIRED;
            case STAGED -> Status.STAGED;
            case UNSTAGED -> wasEverReleased() ? Status.RETIRED : Status.PENDING;
            case PURGED -> Status.PURGED;
        };
        List<Step> all = new ArrayList<>(steps);
        all.add(step);
        boolean purged = next == Status.PURGED;
        return new SkillVersion(
                replica,
                tenant,
                number,
                purged ? content.purged() : content,
                next,
                List.copyOf(all),
                next != Status.STAGED ? null : change.stage() != null ? change.stage() : stage,
                purged ? null : change.report() != null ? change.report() : report);
    }

    /** Returns the version as another one's release leaves it. */
    SkillVersion retired() {
        return new SkillVersion(replica, tenant, number, content, Status.RETIRED, steps, null, report);
    }

    SkillVersion withoutReport() {
        return new SkillVersion(replica, tenant, number, content, status, steps, stage, null);
    }

    SkillContent content() {
        return content;
    }

    boolean isServed() {
        return status == Status.RELEASED || status == Status.STAGED;
    }

    /** Returns whether it is served, or awaits review. */
    boolean isCurrent() {
        return isServed() || status == Status.PENDING;
    }

    boolean wasEverReleased() {
        return steps.stream().anyMatch(step -> step.action() == Action.RELEASED);
    }

    Optional<Report> report() {
        return Optional.ofNullable(report);
    }

    /** Returns every file that the store holds for it. */
    List<Manifest.File> storedFiles() {
        return Stream.concat(content.files().all().values().stream(), report().map(Report::file).stream())
                .toList();
    }

    /** Returns the tenant whose own skill this is; empty for a skill that all share. */
    @JsonProperty
    public Optional<String> tenant() {
        return tenant.isEmpty() ? Optional.empty() : Optional.of(tenant);
    }

    /** Returns the skill's full name. */
    @JsonProperty
    public String name() {
        return content.name();
    }

    /** Returns its number among the versions of its name, from 1. {@code Skill.version()} gives the same as text. */
    @JsonProperty
    public int number() {
        return number;
    }

    /** Returns what {@code Skill.digest()} gives while this version is served. */
    @JsonProperty
    public String digest() {
        return content.digest();
    }

    /** Returns where it stands. */
    @JsonProperty
    public Status status() {
        return status;
    }

    /** Returns the paths of its files in order, {@code SKILL.md} included. */
    @JsonProperty
    public List<String> files() {
        return List.copyOf(content.files().all().keySet());
    }

    /** Returns the warnings and notes that reading it and the gates gave when it was published. */
    @JsonProperty
    public List<Problem> problems() {
        return content.files().problems();
    }

    /** Returns who did what with it and when, oldest first. The first step is its publication. */
    @JsonProperty
    public List<Step> steps() {
        return steps;
    }

    /** Returns the git source and the commit that it came from; empty for an upload. */
    @JsonProperty
    public Optional<Origin> origin() {
        String source = content.source().replaceFirst("^git:", "");
        return source.isEmpty() ? Optional.empty() : Optional.of(new Origin(source, content.revision()));
    }

    /** Returns who gets it while it is {@link Status#STAGED}; otherwise empty. */
    @JsonProperty
    public Optional<Stage> stage() {
        return Optional.ofNullable(stage);
    }

    /** Returns the outcome of its latest evaluation, if it has had one. */
    @JsonProperty
    public Optional<Evaluation> evaluation() {
        return report().map(Report::evaluation);
    }

    /**
     * Returns the repository that holds it. For a tenant's version, that is the tenant's.
     *
     * @throws IllegalStateException if it is not stored, like the one that a gate sees
     */
    public SkillRepository repository() {
        return new SkillRepository(replica(), tenant);
    }

    /**
     * Returns a source of this version alone, whatever its status, with the scope and the trust that its release has.
     *
     * @throws IllegalStateException if it is not stored
     * @throws SkillException if it was purged
     */
    public SkillSource source() {
        return VersionSource.of(replica(), Replica.scope(tenant), List.of(requireFiles()), null);
    }

    SkillVersion requireFiles() {
        if (status == Status.PURGED) {
            throw new SkillException(
                    "Version " + number + " of " + Text.quote(name()) + " was purged, so it has no files.");
        }
        return this;
    }

    private Replica replica() {
        if (replica == null) {
            throw new IllegalStateException(this + " is not stored. Take the version from a SkillRepository.");
        }
        return replica;
    }

    /** Returns the latest of its steps. */
    public Step lastStep() {
        return steps.get(steps.size() - 1);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SkillVersion that
                && tenant.equals(that.tenant)
                && number == that.number
                && content.purged().equals(that.content.purged())
                && Objects.equals(stage, that.stage)
                && Objects.equals(report, that.report)
                && status == that.status
                && steps.equals(that.steps);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tenant, name(), number, status);
    }

    /** Returns a text such as {@code pdf 3 RELEASED}. */
    @Override
    public String toString() {
        return name() + " " + number + " " + status;
    }
}
