package io.skillregistry.git;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What the builder of a git source was told.
 *
 * @param root the path of the folder that is searched for skills, or {@code ""} for the top
 * @param token gives the password at each fetch; null if that is the address's
 * @param review the id under which its skills are submitted for review; {@code ""} if they are served at once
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
        Clock clock,
        @Nullable Callable<String> token,
        NameFilter names,
        String review,
        boolean trusted) {

    /** The version that the library is tested with, for the message that asks for the dependency. */
    public static final String JGIT_VERSION = "7.8.1.202611041320-r";

    /** Returns the address with the password that holds now. */
    GitAddress login() throws IOException {
        try {
            // A secret that is mounted as a file often ends with a line break.
            return token == null ? address : address.withPassword(token.call().replaceFirst("\\R$", ""));
        } catch (Exception e) {
            // The exception's message could hold the token.
            throw new IOException("the password cannot be had (" + e.getClass().getSimpleName()
                    + "); check the file or the code that gives it");
        }
    }

    /** Returns where a file or folder under the root is, for locations and messages. */
    URI locate(String file) {

        return URI.create(address.location() + "/" + Text.uriPath(root.isEmpty() ? file : root + "/" + file));
    }
}
