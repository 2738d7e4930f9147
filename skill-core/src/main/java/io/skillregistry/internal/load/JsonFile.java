package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A manifest, a marketplace, an install record or a settings file. */
record JsonFile(Node file, String text, JsonNode json) {

    private static final int MAX_BYTES = 1 << 20;

    /** A file that does not say what it should. It carries the text, in which names may still be found. */
    static final class Damaged extends Exception {
        final Node file;
        final String text;
        final int line;

        Damaged(Node file, String text, int line, String why) {
            super(why, null, false, false);
            this.file = file;
            this.text = text;
            this.line = line;
        }

        Problem problem(Problem.Severity severity, String consequence) {
            return Problem.of(
                    severity,
                    file.location(),
                    line,
                    "The file " + getMessage() + ", so " + consequence + ". Correct it.");
        }
    }

    static JsonFile read(Node file) throws IOException, Damaged {
        if (file.kind() != Node.Kind.FILE) {
            throw new Damaged(file, "", 0, "is not a plain file");
        }
        byte[] bytes;
        try (InputStream in = file.open()) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        }
        String text = DecodedText.of(bytes).text();
        if (bytes.length > MAX_BYTES || text.isBlank()) {
            throw new Damaged(file, text, 1, text.isBlank() ? "is empty" : "is larger than 1 MiB");
        }
        try {
            return new JsonFile(file, text, Json.readTree(text));
        } catch (JacksonException e) {
            throw new Damaged(file, text, Json.line(e), "is not valid JSON (" + Json.reason(e) + ")");
        }
    }

    static JsonFile readObject(Node file) throws IOException, Damaged {
        JsonFile read = read(file);
        if (!read.json.isObject()) {
            throw read.damaged("", "is not a JSON object");
        }
        return read;
    }

    /** Returns a key's text on one line, or {@code ""} if it has none. */
    static String string(JsonNode object, String key) {
        return object.path(key).isString() ? Text.oneLine(object.path(key).asString()) : "";
    }

    /** Returns the paths under {@code skills}, which is one text or a list. */
    static List<String> skills(JsonNode object) {
        JsonNode skills = object.path("skills");
        List<JsonNode> paths = skills.isArray()
                ? List.copyOf(skills.values())
                : object.hasNonNull("skills") ? List.of(skills) : List.of();
        return paths.stream()
                .map(path -> path.isString() ? path.asString() : path.toString())
                .toList();
    }

    Damaged damaged(String at, String why) {
        return new Damaged(file, text, lineOf(at), why);
    }

    /** Returns a problem on the line where a key or a value first stands. */
    Problem problem(Problem.Severity severity, String at, String message) {
        return Problem.of(severity, file.location(), lineOf(at), message);
    }

    private int lineOf(String string) {
        return string.isEmpty() ? 1 : Text.lineAt(text, text.indexOf('"' + string + '"'));
    }
}
