package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Json;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Report;
import io.skillregistry.publish.StoredContent.Summary;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that one call did, as the log keeps it. docs/formats.md describes the JSON, which every later version must read.
 *
 * <p>An entry is written in format 1 if that can say all of it, so replicas of 0.2.0 follow until a newer feature is used.
 *
 * @param previous the hash that the entry before it had when it was written, or {@code ""} for the first
 * @param tenant {@code ""} for the skills that all share
 * @param original the hash that it had before it was redacted; {@code ""} if it never was
 */
record LogEntry(
        String previous, String tenant, String actor, Instant time, List<Change> changes, Kind kind, String original) {

    /** What an entry does. Only the first kind has changes. */
    enum Kind {
        STEPS,
        /** All of the tenant's versions so far are void. */
        ERASED,
        /** All that was purged or erased so far has left the store. */
        SWEPT
    }

    LogEntry(String previous, String tenant, String actor, Instant time, List<Change> changes) {
        this(previous, tenant, actor, time, changes, Kind.STEPS, "");
    }

    /** An entry ends with the hash of its bytes before this, since no later entry vouches for the last or a redacted one. */
    private static final String CHECK = ",\"check\":\"%s\"}\n";

    private static final int CHECK_BYTES = CHECK.length() - 2 + 64;

    private static final Set<Action> FORMAT_1_ACTIONS =
            Set.of(Action.PUBLISHED, Action.RELEASED, Action.REJECTED, Action.WITHDRAWN);
    private static final Set<String> FORMAT_1_KEYS =
            Set.of("action", "name", "number", "reason", "folder", "files", "problems");

    /** One step on one version. A publication has content, or its summary once it is purged; a rejection has a reason; and so on. */
    record Change(
            Action action,
            String name,
            int number,
            String reason,
            @Nullable SkillContent content,
            @Nullable Stage stage,
            @Nullable Report report,
            @Nullable Summary purged) {

        Change(Action action, String name, int number, String reason, @Nullable SkillContent content) {
            this(action, name, number, reason, content, null, null, null);
        }

        static Change of(Action action, SkillVersion version, String reason) {
            return new Change(action, version.name(), version.number(), reason, null);
        }

        static Change staged(SkillVersion version, Stage stage) {
            return new Change(Action.STAGED, version.name(), version.number(), "", null, stage, null, null);
        }

        static Change evaluated(SkillVersion version, Report report) {
            return new Change(Action.EVALUATED, version.name(), version.number(), "", null, null, report, null);
        }

        /** Returns a publication without the paths and problems of its content. */
        Change redacted() {
            return content == null
                    ? this
                    : new Change(
                            action,
                            name,
                            number,
                            reason,
                            null,
                            null,
                            null,
                            StoredContent.purged(Summary.of(content)).summary());
        }

        private void write(ObjectNode step) {
            step.put("action", action.name().toLowerCase(Locale.ROOT))
                    .put("name", name)
                    .put("number", number);
            if (!reason.isEmpty()) {
                step.put("reason", reason);
            }
            if (content != null) {
                ContentJson.write(content, step);
            }
            if (purged != null) {
                ContentJson.write(purged, step);
            }
            if (stage != null) {
                stage.tenantIds()
                        .forEach(step.put("percent", stage.percentage()).putArray("tenants")::add);
            }
            if (report != null) {
                Evaluation outcome = report.evaluation();
                step.put("passed", outcome.passed())
                        .put("model", outcome.model())
                        .put("digest", outcome.digest())
                        .put("baseline", outcome.baseline());
                ContentJson.write(report.file(), step.putObject("report"));
            }
        }

        private static Change read(JsonNode step) {
            Action action = Action.valueOf(text(step, "action").toUpperCase(Locale.ROOT));
            return new Change(
                    action,
                    text(step, "name"),
                    step.required("number").intValue(),
                    step.path("reason").asString(""),
                    action == Action.PUBLISHED && !step.has("purged") ? ContentJson.read(step) : null,
                    action == Action.STAGED
                            ? Stage.percent(step.required("percent").intValue())
                                    .tenants(step.required("tenants")
                                            .valueStream()
                                            .map(JsonNode::stringValue)
                                            .toArray(String[]::new))
                            : null,
                    action == Action.EVALUATED
                            ? new Report(
                                    new Evaluation(
                                            step.required("passed").booleanValue(),
                                            text(step, "model"),
                                            text(step, "digest"),
                                            text(step, "baseline")),
                                    ContentJson.file(step.required("report")))
                            : null,
                    step.has("purged") ? ContentJson.summary(step) : null);
        }
    }

    byte[] toBytes() {
        ObjectNode entry = JsonNodeFactory.instance
                .objectNode()
                .put("format", 1)
                .put("previous", previous)
                .put("tenant", tenant)
                .put("actor", actor)
                .put("time", time.toString());
        ArrayNode steps = entry.putArray("steps");
        for (Change change : changes) {
            ObjectNode step = steps.addObject();
            change.write(step);
            if (!FORMAT_1_ACTIONS.contains(change.action()) || !FORMAT_1_KEYS.containsAll(step.propertyNames())) {
                entry.put("format", 2);
            }
        }
        if (kind != Kind.STEPS) {
            entry.put("format", 2).put("kind", kind.name().toLowerCase(Locale.ROOT));
        }
        if (!original.isEmpty()) {
            entry.put("format", 2).put("redacted", original);
        }
        String json = Json.writeLine(entry);
        String open = json.substring(0, json.length() - 1);
        return (open + check(open.getBytes(UTF_8))).getBytes(UTF_8);
    }

    private static String check(byte[] bytes) {
        return CHECK.replace("%s", ContentDigest.sha256(bytes));
    }

    /** Returns what the next entry names it by. */
    String id(String hash) {
        return original.isEmpty() ? hash : original;
    }

    /** Returns whether all it does is to take versions out of use. */
    boolean onlyStops() {
        return kind == Kind.ERASED
                || (!changes.isEmpty()
                        && changes.stream().allMatch(change -> switch (change.action()) {
                            case WITHDRAWN, UNSTAGED, REJECTED, PURGED -> true;
                            case PUBLISHED, RELEASED, STAGED, EVALUATED -> false;
                        }));
    }

    /** Reads an entry, and throws an unchecked exception if it is not one. */
    static LogEntry parse(byte[] bytes) {
        JsonNode entry = Json.readTree(new String(bytes, UTF_8));
        if (!Set.of(1, 2).contains(entry.required("format").intValue())) {
            throw new IllegalArgumentException(
                    "it has format " + entry.get("format") + ", which needs a newer library");
        }
        int end = Math.max(0, bytes.length - CHECK_BYTES);
        if ((entry.has("check") || entry.has("redacted"))
                && !new String(bytes, end, bytes.length - end, UTF_8).equals(check(Arrays.copyOf(bytes, end)))) {
            throw new IllegalArgumentException("it does not match its hash");
        }
        return new LogEntry(
                text(entry, "previous"),
                text(entry, "tenant"),
                text(entry, "actor"),
                Instant.parse(text(entry, "time")),
                entry.required("steps").valueStream().map(Change::read).toList(),
                Kind.valueOf(entry.path("kind").asString("steps").toUpperCase(Locale.ROOT)),
                entry.path("redacted").asString(""));
    }

    static String text(JsonNode object, String key) {
        return object.required(key).stringValue();
    }
}
