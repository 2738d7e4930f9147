package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.publish.SkillVersion.Action;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that one call did, as the log keeps it. docs/formats.md describes the JSON, which every later version must read.
 *
 * @param previous the hash of the entry before it, or {@code ""} for the first
 * @param tenant {@code ""} for the skills that all share
 */
record LogEntry(String previous, String tenant, String actor, Instant time, List<Change> changes) {

    private static final int FORMAT = 1;

    /** One step on one version. Only a publication has content, and only a rejection has a reason. */
    record Change(
            Action action,
            String name,
            int number,
            String reason,
            @Nullable SkillContent content) {

        static Change of(Action action, SkillVersion version, String reason) {
            return new Change(action, version.name(), version.number(), reason, null);
        }
    }

    byte[] toBytes() {
        ObjectNode entry = JsonNodeFactory.instance
                .objectNode()
                .put("format", FORMAT)
                .put("previous", previous)
                .put("tenant", tenant)
                .put("actor", actor)
                .put("time", time.toString());
        ArrayNode steps = entry.putArray("steps");
        for (Change change : changes) {
            ObjectNode step = steps.addObject()
                    .put("action", change.action().name().toLowerCase(Locale.ROOT))
                    .put("name", change.name())
                    .put("number", change.number());
            if (!change.reason().isEmpty()) {
                step.put("reason", change.reason());
            }
            if (change.content() != null) {
                write(change.content(), step);
            }
        }
        return (Json.writeLine(entry) + "\n").getBytes(UTF_8);
    }

    private static void write(SkillContent content, ObjectNode step) {
        ObjectNode files = step.put("folder", content.folder()).putObject("files");
        content.files()
                .forEach((path, file) -> files.putObject(path)
                        .put("sha256", file.id())
                        .put("size", file.size())
                        .put("executable", file.executable()));
        ArrayNode problems = step.putArray("problems");
        content.problems()
                .forEach(problem -> problems.addObject()
                        .put("severity", problem.severity().name())
                        .put("location", problem.location().toString())
                        .put("line", problem.line())
                        .put("message", problem.message()));
    }

    /** Reads an entry, and throws an unchecked exception if it is not one. */
    static LogEntry parse(byte[] bytes) {
        JsonNode entry = Json.readTree(DecodedText.of(bytes).text());
        if (entry.required("format").intValue() != FORMAT) {
            throw new IllegalArgumentException(
                    "it has format " + entry.get("format") + ", which needs a newer library");
        }
        return new LogEntry(
                text(entry, "previous"),
                text(entry, "tenant"),
                text(entry, "actor"),
                Instant.parse(text(entry, "time")),
                entry.required("steps").valueStream().map(LogEntry::change).toList());
    }

    private static Change change(JsonNode step) {
        Action action = Action.valueOf(text(step, "action").toUpperCase(Locale.ROOT));
        return new Change(
                action,
                text(step, "name"),
                step.required("number").intValue(),
                step.path("reason").asString(""),
                action == Action.PUBLISHED ? content(step) : null);
    }

    private static SkillContent content(JsonNode step) {
        Map<String, Manifest.File> files = new HashMap<>();
        step.required("files").required(FileNames.SKILL_FILE);
        step.required("files")
                .forEachEntry((path, file) -> files.put(
                        path,
                        new Manifest.File(
                                text(file, "sha256"),
                                file.required("size").longValue(),
                                file.required("executable").booleanValue())));
        List<Problem> problems = step.required("problems")
                .valueStream()
                .map(problem -> Problem.of(
                        Problem.Severity.valueOf(text(problem, "severity")),
                        URI.create(text(problem, "location")),
                        problem.required("line").intValue(),
                        text(problem, "message")))
                .toList();
        return new SkillContent(text(step, "name"), text(step, "folder"), Manifest.EMPTY.with(files), problems);
    }

    private static String text(JsonNode object, String key) {
        return object.required(key).stringValue();
    }
}
