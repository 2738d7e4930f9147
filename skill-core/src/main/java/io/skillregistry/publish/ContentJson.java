package io.skillregistry.publish;

import static io.skillregistry.publish.LogEntry.text;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileNames;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A {@link SkillContent} as the keys of a {@code published} step. */
final class ContentJson {

    private ContentJson() {}

    /** Leaves out each newer key that has its default, since any of them makes the entry one of format 2. */
    static ObjectNode write(SkillContent content, ObjectNode step) {
        write(
                content.manifest(),
                step.put("name", content.name()).put("folder", content.folder()).putObject("files"));
        ArrayNode list = step.putArray("problems");
        content.problems()
                .forEach(problem -> list.addObject()
                        .put("severity", problem.severity().name())
                        .put("location", problem.location().toString())
                        .put("line", problem.line())
                        .put("message", problem.message()));
        if (!content.plugin().isEmpty()
                || content.shared().count() > 0
                || content.folder().contains("/")) {
            write(content.shared(), step.put("plugin", content.plugin()).putObject("shared"));
        }
        if (content.scope() != null) {
            step.put("scope", content.scope().name());
        }
        if (!content.source().isEmpty()) {
            step.put("source", content.source()).put("revision", content.revision());
        }
        return step;
    }

    private static void write(Manifest manifest, ObjectNode files) {
        manifest.all(Manifest.File.class).forEach((path, file) -> write(file, files.putObject(path)));
    }

    static void write(Manifest.File file, ObjectNode into) {
        into.put("sha256", file.id()).put("size", file.size()).put("executable", file.executable());
    }

    /** Throws an unchecked exception if it is not such a step. */
    static SkillContent read(JsonNode step) {
        step.required("files").required(FileNames.SKILL_FILE);
        List<Problem> problems = step.required("problems")
                .valueStream()
                .map(problem -> Problem.of(
                        Problem.Severity.valueOf(text(problem, "severity")),
                        URI.create(text(problem, "location")),
                        problem.required("line").intValue(),
                        text(problem, "message")))
                .toList();
        return new SkillContent(
                text(step, "name"),
                text(step, "folder"),
                manifest(step.path("files")),
                problems,
                manifest(step.path("shared")),
                step.path("plugin").asString(""),
                step.has("scope") ? SkillScope.valueOf(text(step, "scope")) : null,
                step.path("source").asString(""),
                step.path("revision").asString(""));
    }

    private static Manifest manifest(JsonNode listed) {
        Map<String, Manifest.File> files = new HashMap<>();
        listed.forEachEntry((path, file) -> files.put(path, file(file)));
        return Manifest.EMPTY.with(files);
    }

    static Manifest.File file(JsonNode file) {
        return new Manifest.File(
                text(file, "sha256"),
                file.required("size").longValue(),
                file.required("executable").booleanValue());
    }

    /** Writes what a purge leaves of a publication. */
    static void write(StoredContent.Summary summary, ObjectNode step) {
        step.putObject("purged").put("digest", summary.digest()).put("content", summary.contentHash());
        step.put("source", summary.source()).put("revision", summary.revision());
        if (summary.scope() != null) {
            step.put("scope", summary.scope().name());
        }
    }

    static StoredContent.Summary summary(JsonNode step) {
        JsonNode purged = step.required("purged");
        return new StoredContent.Summary(
                text(step, "name"),
                text(purged, "digest"),
                text(purged, "content"),
                step.has("scope") ? SkillScope.valueOf(text(step, "scope")) : null,
                text(step, "source"),
                text(step, "revision"),
                0,
                0);
    }
}
