package io.skillregistry.publish;

import static io.skillregistry.publish.LogEntry.text;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileNames;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A {@link SkillContent} as the keys of a {@code published} step. Reading throws an unchecked exception for other JSON. */
final class ContentJson {

    private ContentJson() {}

    /** Leaves out each newer key that has its default, since any of them makes the entry one of format 2. */
    static void write(SkillContent content, ObjectNode step) {
        if (content.list() == null) {
            step.putObject("purged").put("digest", content.digest()).put("content", content.hash());
        } else {
            write(content.files(), step);
        }
        if (content.scope() != null) {
            step.put("scope", content.scope().name());
        }
        if (!content.source().isEmpty() || content.list() == null) {
            step.put("source", content.source()).put("revision", content.revision());
        }
    }

    static ObjectNode write(SkillFiles files, ObjectNode step) {
        write(files.own(), step.put("folder", files.folder()).putObject("files"));
        ArrayNode problems = step.putArray("problems");
        for (Problem problem : files.problems()) {
            problems.addObject()
                    .put("severity", problem.severity().name())
                    .put("location", problem.location().toString())
                    .put("line", problem.line())
                    .put("message", problem.message());
        }
        if (!files.pluginFolder().isEmpty() || files.shared().count() > 0) {
            write(files.shared(), step.put("plugin", files.plugin()).putObject("shared"));
        }
        return step;
    }

    private static void write(Manifest manifest, ObjectNode files) {
        manifest.all(Manifest.File.class).forEach((path, file) -> write(file, files.putObject(path)));
    }

    static void write(Manifest.File file, ObjectNode into) {
        into.put("sha256", file.id()).put("size", file.size()).put("executable", file.executable());
    }

    static SkillContent content(JsonNode step) {
        String name = text(step, "name");
        String source = step.path("source").asString("");
        String revision = step.path("revision").asString("");
        SkillScope scope = step.has("scope") ? SkillScope.valueOf(text(step, "scope")) : null;
        JsonNode purged = step.get("purged");
        return purged == null
                ? SkillContent.of(name, files(step), source, revision, scope)
                : new SkillContent(
                        name, text(purged, "digest"), text(purged, "content"), source, revision, scope, 0, null);
    }

    static SkillFiles files(JsonNode step) {
        step.required("files").required(FileNames.SKILL_FILE);
        List<Problem> problems = new ArrayList<>();
        for (JsonNode problem : step.required("problems")) {
            Problem.Severity severity = Problem.Severity.valueOf(text(problem, "severity"));
            URI location = URI.create(text(problem, "location"));
            problems.add(Problem.of(severity, location, problem.required("line").intValue(), text(problem, "message")));
        }
        Manifest shared = manifest(step.path("shared"));
        String plugin = step.path("plugin").asString("");
        return new SkillFiles(
                text(step, "folder"), manifest(step.path("files")), shared, plugin, List.copyOf(problems));
    }

    private static Manifest manifest(JsonNode listed) {
        Map<String, Manifest.File> files = new HashMap<>();
        listed.forEachEntry((path, file) -> files.put(path, file(file)));
        return Manifest.EMPTY.with(files);
    }

    static Manifest.File file(JsonNode file) {
        long size = file.required("size").longValue();
        return new Manifest.File(
                text(file, "sha256"), size, file.required("executable").booleanValue());
    }
}
