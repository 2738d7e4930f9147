package io.skillregistry.internal.catalog;

import io.skillregistry.Problem;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.scan.Tree;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** One plugin's name and the folders that hold its skills. */
record Plugin(String name, List<Tree> folders) {

    private static final String MANIFEST = ".claude-plugin/plugin.json";
    private static final int MAX_MANIFEST = 1 << 20;

    /**
     * Reads a plugin's folder.
     *
     * @throws Unreadable if the manifest is damaged: under a guessed name, its disabled skills would come back on
     */
    static Plugin read(Tree folder, Consumer<Problem> problems) throws IOException, Unreadable {
        Tree plugin = folder.asPlugin();
        Manifest manifest = new Manifest();
        Optional<InputStream> file = plugin.file(MANIFEST);
        if (file.isPresent()) {
            try (InputStream in = file.get()) {
                manifest = Manifest.parse(in.readNBytes(MAX_MANIFEST));
            }
        }
        Map<URI, Tree> folders = new LinkedHashMap<>();
        plugin.child("skills").ifPresent(skills -> folders.put(skills.location(), skills));
        for (String path : manifest.skills) {
            Optional<Tree> extra = plugin.child(path.replace("${CLAUDE_PLUGIN_ROOT}", "."));
            if (extra.isPresent() && extra.get().exists()) {
                folders.putIfAbsent(extra.get().location(), extra.get());
            } else {
                problems.accept(Note.warning(
                                manifest.skillsLine,
                                "'skills' names " + Text.quote(path)
                                        + ", which is no folder inside the plugin. Correct it or remove it.")
                        .at(manifest(plugin)));
            }
        }
        String name = Text.oneLine(manifest.name);
        return new Plugin(name.isEmpty() ? Text.oneLine(plugin.name()) : name, List.copyOf(folders.values()));
    }

    static URI manifest(Tree plugin) {
        String folder = plugin.location().toString();
        return URI.create(folder + (folder.endsWith("/") ? "" : "/") + MANIFEST);
    }

    private static final class Manifest {
        String name = "";
        final List<String> skills = new ArrayList<>();
        int skillsLine;

        static Manifest parse(byte[] bytes) throws Unreadable {
            Manifest manifest = new Manifest();
            try (JsonParser json = Json.parser(DecodedText.of(bytes).text())) {
                JsonToken first = json.nextToken();
                if (first != null && first != JsonToken.START_OBJECT) {
                    throw damaged(1, "it is not an object");
                }
                for (String key = json.nextName(); key != null; key = json.nextName()) {
                    manifest.take(key, json.nextToken(), json);
                }
            } catch (JacksonException e) {
                throw damaged(Json.line(e), Json.reason(e));
            }
            return manifest;
        }

        private void take(String key, @Nullable JsonToken value, JsonParser json) {
            if (key.equals("name") && value == JsonToken.VALUE_STRING) {
                name = json.getString();
            } else if (key.equals("skills") && value == JsonToken.START_ARRAY) {
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    addSkills(json);
                }
            } else if (key.equals("skills") && value != JsonToken.VALUE_NULL) {
                addSkills(json);
            } else {
                json.skipChildren();
            }
        }

        private void addSkills(JsonParser json) {
            skillsLine = json.currentTokenLocation().getLineNr();
            skills.add(json.getString());
            json.skipChildren();
        }

        private static Unreadable damaged(int line, String why) {
            return new Unreadable(
                    line, "The manifest is not valid JSON (" + why + "), so the plugin was not loaded. Correct it.");
        }
    }
}
