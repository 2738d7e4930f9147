package io.skillregistry.internal.git;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the builder of a git source was told.
 *
 * @param path the names of the folders from the top of the repository down to the root
 */
public record GitSettings(
        GitAddress address,
        String ref,
        List<String> path,
        SkillScope scope,
        Duration pollInterval,
        Duration timeout,
        long maxSize,
        @Nullable Path cacheDir,
        @Nullable Path privateKey,
        @Nullable Path knownHosts,
        Clock clock) {

    /** The version that the library is tested with, for the message that asks for the dependency. */
    public static final String JGIT_VERSION = "7.8.1.202611041320-r";

    /** Returns where a file or folder under the root is, for locations and messages. */
    URI locate(String file) {
        String root = path.isEmpty() ? "" : String.join("/", path) + "/";
        return URI.create(address.location() + "/" + Text.uriPath(root + file));
    }
}
