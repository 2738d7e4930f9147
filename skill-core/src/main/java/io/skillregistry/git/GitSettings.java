package io.skillregistry.git;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the builder of a git source was told.
 *
 * @param root the path of the folder that is searched for skills, or {@code ""} for the top
 */
public record GitSettings(
        GitAddress address,
        String ref,
        String root,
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

        return URI.create(address.location() + "/" + Text.uriPath(root.isEmpty() ? file : root + "/" + file));
    }
}
