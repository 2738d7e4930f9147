package io.skillregistry.internal.load;

import io.skillregistry.internal.content.Checkouts;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.text.NamePattern;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * What every load of one registry shares. The limits are those of {@code skills.limits}.
 *
 * @param protectedNames the full names that a tenant's own skill may not take, in lower case
 * @param pluginSettings the files whose {@code enabledPlugins} switch plugins off. A later one wins.
 * @param tenantRoots the paths with <code>{tenant}</code>, which no shared root may reach
 * @param trustedRoots the folders whose skills earn grants by any name
 */
public record LoadSettings(
        ParseLimits parse,
        int folderDepth,
        int folders,
        int nameLength,
        int maxArgumentsLength,
        int tenantSkills,
        List<NamePattern> protectedNames,
        Path projectDir,
        List<Path> pluginSettings,
        List<Path> tenantRoots,
        List<Path> trustedRoots,
        OwnNames ownNames,
        Checkouts checkouts) {

    /** Letter case does not count, because slash commands and a model's calls find a skill in any case. */
    public boolean isProtected(String fullName) {
        return protectedNames.stream()
                .anyMatch(pattern -> pattern.matches(fullName.toLowerCase(Locale.ROOT))
                        || pattern.matches(Definition.commandName(fullName)));
    }
}
