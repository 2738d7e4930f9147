package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One uploaded content of a skill, with its status and history at the time it was asked for. Immutable. */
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
        REJECTED
    }

    /** What someone did with a version. */
    public enum Action {
        PUBLISHED,
        RELEASED,
        REJECTED,
        WITHDRAWN
    }

    /**
     * One step in a version's history.
     *
     * @param actor who took it, or {@code ""} if that is not known
     * @param reason why the version was rejected; otherwise {@code ""}
     */
    public record Step(Action action, String actor, Instant time, String reason) {}

    private final String tenant;
    private final int number;
    private final SkillContent content;
    private final Status status;
    private final List<Step> steps;

    SkillVersion(String tenant, int number, SkillContent content, Status status, List<Step> steps) {
        this.tenant = tenant;
        this.number = number;
        this.content = content;
        this.status = status;
        this.steps = steps;
    }

    /**
     * Makes a version of text files by path, for a test of a gate or a listener.
     *
     * @param tenant whose own skill it is, or {@code ""} for one that all share
     */
    public static SkillVersion of(
            String tenant, String name, int number, Status status, Map<String, String> files, Step... steps) {
        Map<String, Manifest.File> entries = new HashMap<>();
        files.forEach((path, text) -> entries.put(
                path,
                new Manifest.File(ContentDigest.sha256(text.getBytes(UTF_8)), text.getBytes(UTF_8).length, false)));
        List<Step> history =
                steps.length > 0 ? List.of(steps) : List.of(new Step(Action.PUBLISHED, "", Instant.EPOCH, ""));
        return new SkillVersion(
                tenant, number, new SkillContent(name, name, Manifest.EMPTY.with(entries), List.of()), status, history);
    }

    /** Returns a copy with another status and one more step. The step is null when another version's release retires it. */
    SkillVersion with(Status next, @Nullable Step step) {
        return new SkillVersion(
                tenant,
                number,
                content,
                next,
                Stream.concat(steps.stream(), Stream.ofNullable(step)).toList());
    }

    SkillContent content() {
        return content;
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
        return List.copyOf(content.files().keySet());
    }

    /** Returns the warnings and notes that reading it and the gates gave when it was published. */
    @JsonProperty
    public List<Problem> problems() {
        return content.problems();
    }

    /** Returns who did what with it and when, oldest first. The first step is its publication. */
    @JsonProperty
    public List<Step> steps() {
        return steps;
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
                && content.equals(that.content)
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
