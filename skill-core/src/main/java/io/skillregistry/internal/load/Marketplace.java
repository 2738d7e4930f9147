package io.skillregistry.internal.load;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A {@code marketplace.json}: a list of plugins, some of which are in its own checkout. */
record Marketplace(String name, List<Entry> entries) {

    /**
     * One listed plugin.
     *
     * @param steps the way to its folder from the marketplace's; null if it is not in the checkout
     * @param strict false if the entry is the plugin's whole definition
     */
    record Entry(JsonFile file, String name, @Nullable List<String> steps, List<String> skills, boolean strict) {

        /** Several entries with the marketplace's own folder as their source divide its skills between them. */
        boolean sharesFolder() {
            return steps != null && steps.isEmpty();
        }
    }

    /** Reads the marketplace in a folder, if there is one. */
    static Optional<Marketplace> in(Node folder) throws IOException, JsonFile.Damaged {
        PluginFormat format = PluginFormat.ofMarketplace(folder);
        if (format == null) {
            return Optional.empty();
        }
        JsonFile file = JsonFile.readObject(format.marketplaceIn(folder));
        JsonNode plugins = file.json().path("plugins");
        if (!plugins.isArray() && format == PluginFormat.TOP_LEVEL) {
            // A file with so plain a name may belong to another program.
            return Optional.empty();
        }
        if (!plugins.isArray()
                || plugins.valueStream()
                        .anyMatch(entry -> JsonFile.string(entry, "name").isEmpty())) {
            throw file.damaged("plugins", "needs a list 'plugins' in which each entry has a 'name'");
        }
        String base = JsonFile.string(file.json().path("metadata"), "pluginRoot");
        return Optional.of(new Marketplace(
                JsonFile.string(file.json(), "name"),
                plugins.valueStream()
                        .map(entry -> new Entry(
                                file,
                                JsonFile.string(entry, "name"),
                                steps(entry, base),
                                JsonFile.skills(entry),
                                entry.path("strict").asBoolean(true)))
                        .toList()));
    }

    private static @Nullable List<String> steps(JsonNode entry, String base) {
        JsonNode source = entry.path("source");
        String path = switch (JsonFile.string(source, "source")) {
            case "local" -> JsonFile.string(source, "path");
            case "url" -> JsonFile.string(source, "url").startsWith(".") ? JsonFile.string(source, "url") : "";
            default -> JsonFile.string(entry, "source");
        };
        if (path.isEmpty() || path.contains(":") || path.startsWith("~")) {
            return null;
        }
        boolean bare = !base.isEmpty() && !path.contains("/") && !path.equals(".");
        return FileNames.split(bare ? base + "/" + path : path).orElse(null);
    }

    Optional<Entry> entry(String plugin) {
        return entries.stream().filter(entry -> entry.name().equals(plugin)).findFirst();
    }
}
