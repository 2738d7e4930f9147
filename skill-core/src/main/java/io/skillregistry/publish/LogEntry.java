package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.text.Json;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Evaluation;
import io.skillregistry.publish.SkillVersion.Report;
import java.time.Instant;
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
 * @param previous the hash of the entry before it, or {@code ""} for the first
 * @param tenant {@code ""} for the skills that all share
 */
record LogEntry(String previous, String tenant, String actor, Instant time, List<Change> changes) {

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

        Change(Action action, String name, int number, String reason, @Nullable SkillContent content) {
            this(action, name, number, reason, content, null, null);
        }

        static Change of(Action action, SkillVersion version, String reason) {
            return new Change(action, version.name(), version.number(), reason, null);
        }

        static Change staged(SkillVersion version, Stage stage) {
            return new Change(Action.STAGED, version.name(), version.number(), "", null, stage, null);
        }

        static Change evaluated(SkillVersion version, Report report) {
            return new Change(Action.EVALUATED, version.name(), version.number(), "", null, null, report);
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
                    action == Action.PUBLISHED ? ContentJson.read(step) : null,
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
                            : null);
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
        return (Json.writeLine(entry) + "\n").getBytes(UTF_8);
    }

    /** Reads an entry, and throws an unchecked exception if it is not one. */
    static LogEntry parse(byte[] bytes) {
        JsonNode entry = Json.readTree(new String(bytes, UTF_8));
        if (!Set.of(1, 2).contains(entry.required("format").intValue())) {
            throw new IllegalArgumentException(
                    "it has format " + entry.get("format") + ", which needs a newer library");
        }
        return new LogEntry(
                text(entry, "previous"),
                text(entry, "tenant"),
                text(entry, "actor"),
                Instant.parse(text(entry, "time")),
                entry.required("steps").valueStream().map(Change::read).toList());
    }

    static String text(JsonNode object, String key) {
        return object.required(key).stringValue();
    }
}
