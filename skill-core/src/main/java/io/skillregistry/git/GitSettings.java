package io.skillregistry.git;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A git source's settings, with their defaults. Its builder documents, checks and sets them, and the source gets a copy. */
public final class GitSettings implements Cloneable {

    /** The version that the library is tested with, for the messages that ask for it. */
    public static final String JGIT_VERSION = "7.8.1.202611041320-r";

    public GitAddress address;
    public String ref = "HEAD";

    /** The path of the folder that is searched for skills, or {@code ""} for the top. */
    public String root = "";

    public SkillScope scope = SkillScope.PROJECT;
    public Duration pollInterval = Duration.ofSeconds(60);
    public Duration timeout = Duration.ofSeconds(30);
    public long maxSize = 256L << 20;
    public @Nullable Path cacheDir;
    public @Nullable Path privateKey;
    public @Nullable Path knownHosts;
    public Clock clock = Clock.systemUTC();
    public NameFilter names = new NameFilter(List.of(), List.of());
    public boolean trusted;

    /** Gives the password at each fetch; null if that is the address's. */
    public @Nullable Callable<String> token;

    /** The id under which its skills are submitted for review; null if they are served at once. */
    public @Nullable String review;

    public GitSettings(GitAddress address) {
        this.address = address;
    }

    GitSettings copy() {
        try {
            return (GitSettings) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the address with the password that holds now. */
    GitAddress login() throws IOException {
        try {
            // A secret that is mounted as a file often ends with a line break.
            return token == null ? address : address.withPassword(token.call().replaceFirst("\\R+$", ""));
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

    /** Returns a warning about a file or folder under the root. */
    Problem warning(String file, String message) {
        return Problem.of(Problem.Severity.WARNING, locate(file), 0, message);
    }
}
