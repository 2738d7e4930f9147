package io.skillregistry.internal.catalog;

import io.skillregistry.internal.content.Unpacker;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.scan.ScanLimits;
import java.nio.file.Path;
import java.util.List;

/**
 * What every load of one registry shares.
 *
 * @param nameLength the most characters in a full name
 * @param pluginSettings the files whose {@code enabledPlugins} switch plugins off. A later one wins.
 */
public record LoadSettings(
        ScanLimits scan,
        ParseLimits parse,
        TenantRules tenants,
        int maxArgumentsLength,
        int nameLength,
        Path projectDir,
        List<Path> pluginSettings,
        Unpacker unpacker) {

    public static final int DEFAULT_NAME_LENGTH = 256;

    /** Returns the settings files that {@code san} reads in a home folder. */
    public static List<Path> userSettings(Path home) {
        return List.of(home.resolve(".claude/settings.json"), home.resolve(".san/settings.json"));
    }

    /** Returns the settings files that {@code san} reads in a project, which win over the user's. */
    public static List<Path> projectSettings(Path project) {
        return List.of(
                project.resolve(".claude/settings.json"),
                project.resolve(".san/settings.json"),
                project.resolve(".claude/settings.local.json"),
                project.resolve(".san/settings.local.json"));
    }
}
