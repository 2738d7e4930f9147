package io.skillregistry.internal.catalog;

import io.skillregistry.internal.plugin.Plugin;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One folder of skills within a root: the root itself, or a folder of one of its plugins.
 *
 * @param lostPlugins if it stands for plugins that could not be read, the names that they may have
 */
record Part(@Nullable Plugin plugin, URI location, Origin origin, List<LoadResult> skills, List<String> lostPlugins) {

    Part checkedBy(TenantRules rules) {
        return new Part(
                plugin, location, origin, skills.stream().map(rules::check).toList(), lostPlugins);
    }

    /** Returns whether its plugin was found through the file or folder with this route. */
    boolean isBehind(String route) {
        return plugin != null && (route.isEmpty() || (plugin.route() + "/").startsWith(route + "/"));
    }
}
