package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.text.Json;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Report;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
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

    /** An entry ends with the hash of its bytes before this, since no later entry vouches for the last or a redacted one. */
    private static final String CHECK = ",\"check\":\"%s\"}\n";

    private static final int CHECK_BYTES = CHECK.length() - 2 + 64;

    private static final Set<Action> FORMAT_1_ACTIONS =
            Set.of(Action.PUBLISHED, Action.RELEASED, Action.REJECTED, Action.WITHDRAWN);
    private static final Set<String> FORMAT_1_KEYS =
            Set.of("action", "name", "number", "reason", "folder", "files", "problems");

    /** One step on one version. A publication has content, a rejection a reason, and so on. */
    record Change(
            Action action,
            String name,
            int number,
            String reason,
            @Nullable SkillContent content,
            @Nullable Stage stage,
            @Nullable Report report) {

        static Change of(Action action, String name, int number) {
            return new Change(action, name, number, "", null, null, null);
        }

        static Change of(Action action, SkillVersion version) {
            return of(action, version.name(), version.number());
        }

        static Change published(SkillContent content, int number) {
            return new Change(Action.PUBLISHED, content.name(), number, "", content, null, null);
        }

        static Change rejected(SkillVersion version, String reason) {
            return new Change(Action.REJECTED, version.name(), version.number(), reason, null, null, null);
        }

        static Change staged(SkillVersion version, Stage stage) {
            return new Change(Action.STAGED, version.name(), version.number(), "", null, stage, null);
        }

        static Change evaluated(SkillVersion version, Report report) {
            return new Change(Action.EVALUATED, version.name(), version.number(), "", null, null, report);
        }

        /** Returns a publication without the paths and problems of its content. */
        Change redacted() {
            return content == null ? this : published(content.purged(), number);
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
            if (stage != null) {
                stage.tenantIds()
                        .forEach(step.put("percent", stage.percentage()).putArray("tenants")::add);
            }
            if (report != null) {
                Evaluation outcome = report.evaluation();
                step.put("passed", outcome.passed()).put("model", outcome.model());
                step.put("digest", outcome.digest()).put("baseline", outcome.baseline());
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
                    action == Action.PUBLISHED ? ContentJson.content(step) : null,
                    action == Action.STAGED ? stage(step) : null,
                    action == Action.EVALUATED ? report(step) : null);
        }

        private static Stage stage(JsonNode step) {
            Set<String> tenants = new HashSet<>();
            step.required("tenants").forEach(tenant -> tenants.add(tenant.stringValue()));
            return new Stage.Audience(tenants, step.required("percent").intValue());
        }

        private static Report report(JsonNode step) {
            boolean passed = step.required("passed").booleanValue();
            var outcome = new Evaluation(passed, text(step, "model"), text(step, "digest"), text(step, "baseline"));
            return new Report(outcome, ContentJson.file(step.required("report")));
        }
    }

    /** Returns this entry, which has the hash, with only what is left of its changes. An erased one also loses its actor. */
    LogEntry redacted(List<Change> left, String hash) {
        return new LogEntry(previous, tenant, left.isEmpty() ? "" : actor, time, left, kind, id(hash));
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
