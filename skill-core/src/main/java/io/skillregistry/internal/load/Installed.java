package io.skillregistry.internal.load;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A plugin that an agent has installed.
 *
 * @param path as the record gives it
 */
record Installed(String name, String marketplace, String path, SkillScope scope) {

    static final String RECORDS = "installed_plugins.json";

    private static final String NUMBERED = "v?\\d{1,9}(\\.\\d{1,9})+(-\\w[\\w.]*)?";

    /** Returns the record of each plugin that holds for this project, and of several the one of the root's scope. */
    static List<Installed> read(JsonFile file, SkillScope scope, Path project) throws JsonFile.Damaged {
        List<Installed> installed = new ArrayList<>();
        JsonNode json = file.json();
        if (json.isArray()) {
            for (JsonNode record : json) {
                String source = JsonFile.string(record, "source");
                String id = JsonFile.string(record, "name") + "@" + source.substring(source.lastIndexOf('@') + 1);
                installed.add(of(id, record.path("path").asString(""), scope));
            }
        } else if (!json.path("plugins").isObject()) {
            throw file.damaged("plugins", "is neither a list nor an object with 'plugins'");
        }
        for (Map.Entry<String, JsonNode> plugin : json.path("plugins").properties()) {
            JsonNode records = plugin.getValue();
            (records.isArray() ? List.copyOf(records.values()) : List.of(records))
                    .stream()
                            .filter(record -> JsonFile.string(record, "scope").equals("user")
                                    || holdsIn(
                                            project, record.path("projectPath").asString("")))
                            .map(record -> of(
                                    plugin.getKey(), record.path("installPath").asString(""), scopeOf(record, scope)))
                            .min(Comparator.comparing(record -> record.scope() != scope))
                            .ifPresent(installed::add);
        }
        return installed;
    }

    private static Installed of(String id, String path, SkillScope scope) {
        int at = id.lastIndexOf('@');
        return new Installed(at < 0 ? id : id.substring(0, at), at < 0 ? "" : id.substring(at + 1), path, scope);
    }

    private static SkillScope scopeOf(JsonNode record, SkillScope root) {
        return switch (JsonFile.string(record, "scope")) {
            case "project", "local" -> SkillScope.PROJECT_PLUGIN;
            case "" -> root;
            default -> SkillScope.USER_PLUGIN;
        };
    }

    private static boolean holdsIn(Path project, String recorded) {
        try {
            Node other = new DiskNode(project.resolve(recorded).normalize());
            Node own = new DiskNode(project);
            return other.equals(own) || other.real().equals(own.real());
        } catch (IOException | InvalidPathException e) {
            return false;
        }
    }

    String id() {
        return marketplace.isEmpty() ? name : name + "@" + marketplace;
    }

    /** Returns its folder. Only a root on disk may name one outside itself. */
    @Nullable
    Node folder(Node root) throws IOException {
        List<Node> places = new ArrayList<>();
        try {
            if (root instanceof DiskNode disk) {
                places.add(new DiskNode(disk.file().resolve(path).normalize()));
            }
        } catch (InvalidPathException ignored) {
            // The record was written on another kind of system.
        }
        // Records hold absolute paths, which are wrong once the root is mounted or copied elsewhere.
        String inside = path.replace('\\', '/').replaceFirst("^.*/(?=cache/)", "");
        FileNames.split(inside).flatMap(root::resolve).ifPresent(places::add);
        for (Node place : places) {
            if (!place.equals(root) && place.kind() == Node.Kind.FOLDER) {
                return place;
            }
        }
        return null;
    }

    static boolean isVersion(Node folder) {
        return folder.name().matches("v?\\d+(\\.\\d+)+([-+].*)?|(?=.*\\d)[0-9a-f]{7,64}|unknown");
    }

    /** Returns the version in use: the highest number, or else the latest copy, that is not marked as replaced. */
    static Optional<Node> current(List<Node> versions) throws IOException {
        Map<Node, Long> written = new HashMap<>();
        for (Node version : versions) {
            if (version.kind() == Node.Kind.FOLDER
                    && !version.child(".orphaned_at").isPresent()) {
                written.put(version, version.attributes().modified());
            }
        }
        Comparator<Node> order =
                written.keySet().stream().allMatch(version -> version.name().matches(NUMBERED))
                        ? Comparator.comparing(version ->
                                ModuleDescriptor.Version.parse(version.name().replaceFirst("^v", "")))
                        : Comparator.comparing(version -> written.getOrDefault(version, 0L));
        return written.keySet().stream().max(order.thenComparing(Node::name));
    }
}
