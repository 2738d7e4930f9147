package io.skillregistry.internal.load;

import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where each agent keeps its files. Of several in one folder, the first in this table is read. */
public enum PluginFormat {
    SAN(".san-plugin/plugin.json", ".san-plugin/marketplace.json", false),
    CLAUDE_CODE(".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", true),
    CODEX(".codex-plugin/plugin.json", ".agents/plugins/marketplace.json", false),
    OPEN_PLUGIN(".plugin/plugin.json", ".plugin/marketplace.json", false),
    TOP_LEVEL("plugin.json", "marketplace.json", false),
    COPILOT(".github/plugin/plugin.json", ".github/plugin/marketplace.json", false),
    CURSOR(".cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json", false);

    private final String manifest;
    private final String marketplace;

    /** Whether a manifest's {@code skills} add to the folder {@code skills}. Otherwise they replace it. */
    final boolean addsSkills;

    PluginFormat(String manifest, String marketplace, boolean addsSkills) {
        this.manifest = manifest;
        this.marketplace = marketplace;
        this.addsSkills = addsSkills;
    }

    Node manifestIn(Node folder) {
        return below(folder, manifest);
    }

    Node marketplaceIn(Node folder) {
        return below(folder, marketplace);
    }

    public static boolean hasManifest(Node folder) throws IOException {
        return ofManifest(folder) != null;
    }

    public static boolean hasMarketplace(Node folder) throws IOException {
        return ofMarketplace(folder) != null;
    }

    static @Nullable PluginFormat ofManifest(Node folder) throws IOException {
        return first(format -> format.manifestIn(folder));
    }

    static @Nullable PluginFormat ofMarketplace(Node folder) throws IOException {
        return first(format -> format.marketplaceIn(folder));
    }

    private static @Nullable PluginFormat first(Function<PluginFormat, Node> file) throws IOException {
        for (PluginFormat format : values()) {
            if (file.apply(format).isPresent()) {
                return format;
            }
        }
        return null;
    }

    /** Returns what a fixed path leads to. */
    static Node below(Node folder, String path) {
        return folder.resolve(List.of(path.split("/", -1))).orElseThrow();
    }

    /** Returns the keys of a plugin's manifest; none if it has no readable one. */
    public static Set<String> manifestKeys(Node folder) throws IOException {
        try {
            JsonFile manifest = PluginFolder.read(folder, null).manifest();
            return manifest == null ? Set.of() : Set.copyOf(manifest.json().propertyNames());
        } catch (JsonFile.Damaged reportedByTheLoad) {
            return Set.of();
        }
    }
}
