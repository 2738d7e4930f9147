package io.skillregistry.spring.git;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** The {@code skills.sources.git.*} properties. They are read once, and a value out of range fails start-up.
 *
 * @param git Git repositories to read skills from, by an id of your choice. Each needs a uri; git.md lists the other keys.
 */
@ConfigurationProperties("skills.sources")
record SkillsGitProperties(@DefaultValue Map<String, Repository> git) {

    /**
     * One repository. A value that is missing or empty has the default of {@link io.skillregistry.GitSource.Builder}.
     *
     * @param uri Address of the repository, for HTTPS, SSH or file:.
     * @param ref Branch, tag or commit. By default the remote's HEAD.
     * @param path Folder of the repository that is the root. By default the whole repository.
     * @param scope Scope of its skills. By default project.
     * @param pollInterval Time between two fetches, by default 60s. Zero fetches only at start-up and at a reload.
     * @param timeout Longest time for one fetch, by default 30s.
     * @param maxSize Most bytes of one download, and of the root's files together. By default 256MB.
     * @param cacheDir Folder that keeps the last good commit over a restart.
     * @param username User to log in as.
     * @param password Token or password for HTTPS, or the passphrase of the private key for SSH.
     * @param privateKey File of the private key for SSH.
     * @param knownHosts File that holds the SSH server's key.
     * @param passwordFile File that holds the password, which is read at each fetch.
     * @param passwordBean Name of a Supplier bean that is asked for the password at each fetch.
     * @param include Patterns of the full names to keep. By default all are kept.
     * @param exclude Patterns of the full names to leave out.
     * @param review Whether each changed skill becomes a pending version in the repository, rather than being served at once.
     * @param trusted Whether its skills earn grants by the names and namespaces of the application's own.
     */
    record Repository(
            @Nullable String uri,
            @Nullable String ref,
            @Nullable String path,
            @Nullable String scope,
            @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration pollInterval,
            @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration timeout,
            @Nullable DataSize maxSize,
            @Nullable String cacheDir,
            @Nullable String username,
            @Nullable String password,
            @Nullable String privateKey,
            @Nullable String knownHosts,
            @Nullable String passwordFile,
            @Nullable String passwordBean,
            @DefaultValue List<String> include,
            @DefaultValue List<String> exclude,
            boolean review,
            boolean trusted) {

        /** Leaves out the values, because several may hold a login. */
        @Override
        public String toString() {
            return "Repository";
        }
    }
}
