package io.skillregistry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.git.GitAddress;
import io.skillregistry.git.GitFollower;
import io.skillregistry.git.GitSettings;
import io.skillregistry.git.NameFilter;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads skills from one commit of a git repository, and follows the ref that names it. Give it to {@link
 * RegistryBuilder#addSource} of a registry, which starts and stops its fetching. It needs the dependency {@code
 * org.eclipse.jgit:org.eclipse.jgit}, and {@code org.eclipse.jgit.ssh.apache} of the same group for SSH.
 *
 * <p>Any thread may call it. A fetch that fails never throws: the last good commit keeps serving, and the failure shows
 * in {@link Registry#problems()} and {@link #status()}.
 */
public interface GitSource extends SkillSource {

    /**
     * Fetches now, on the caller's thread, and returns when the registry serves what was fetched. Call it from a
     * webhook, so that a push need not wait for the next poll.
     */
    @Override
    void refresh();

    /**
     * Returns what an operator should know, such as the commit and the time of the last fetch. It answers at once and
     * holds no secret. An entry named {@code failure} says why the last fetch failed.
     */
    @Override
    Map<String, String> status();

    /**
     * Starts a source for an {@code https:}, {@code http:}, {@code ssh:} or {@code file:} URI, for {@code
     * user@host:path}, or for an absolute path. A login in the URI is used, and is never shown. The JVM's trust store and
     * proxy settings apply.
     *
     * @throws IllegalArgumentException if the URI is none of these
     */
    static Builder builder(String uri) {
        return new Builder(GitAddress.parse(uri));
    }

    /** Sets up a {@link GitSource}. For one thread. A bad value throws {@link IllegalArgumentException} at once. */
    final class Builder {

        private static final long MAX_SIZE = 1L << 30;

        private final GitSettings settings;

        private Builder(GitAddress address) {
            this.settings = new GitSettings(address);
        }

        /**
         * Sets the branch, tag or commit to read. By default it is the remote's {@code HEAD}. A commit's id that is cut short is
         * looked for in the whole history, which must then fit {@link #maxSize}.
         */
        public Builder ref(String ref) {
            check(
                    ref.matches("[^\\s\\p{Cntrl}~^:?*\\[\\\\+][^\\s\\p{Cntrl}~^:?*\\[\\\\]*") && !ref.endsWith("/"),
                    Text.quote(ref) + " is not the name of a branch, a tag or a commit.");
            settings.ref = ref;
            return this;
        }

        /** Sets the folder of the repository that is the root. By default it is the whole repository. */
        public Builder path(String path) {
            List<String> steps = Arrays.stream(path.split("/", -1))
                    .filter(step -> !step.isEmpty() && !step.equals("."))
                    .toList();
            check(!steps.contains(".."), "Give a folder of the repository, with no '..'.");
            settings.root = String.join("/", steps);
            return this;
        }

        /**
         * Sets the scope of its skills; by default {@code PROJECT}. With {@code TENANT}, each folder of the root holds
         * the skills of the tenant that it is named for.
         */
        public Builder scope(SkillScope scope) {
            settings.scope = requireNonNull(scope, "scope");
            return this;
        }

        /**
         * Sets the time between two fetches; by default 60 seconds. Zero fetches only at start-up and at a reload. Each failure in
         * a row doubles the wait, up to eight intervals.
         */
        public Builder pollInterval(Duration interval) {
            check(!interval.isNegative(), "The poll interval must be zero or more.");
            settings.pollInterval = interval;
            return this;
        }

        /** Sets the longest that one fetch may take, from start to end; by default 30 seconds. */
        public Builder timeout(Duration timeout) {
            check(timeout.toMillis() > 0, "The timeout must be more than zero.");
            settings.timeout = timeout;
            return this;
        }

        /**
         * Sets the most bytes of one download, and of the root's files together; by default 256 MiB, and at most 1 GiB. A download
         * may unpack to eight times that, in unnamed files in {@code java.io.tmpdir}.
         */
        public Builder maxSize(long bytes) {
            check(bytes > 0 && bytes <= MAX_SIZE, "The size must be between 1 byte and 1 GiB.");
            settings.maxSize = bytes;
            return this;
        }

        /**
         * Sets a folder that keeps the last good commit, so that a restart need not wait for the remote. Processes and sources
         * may share it, though only the system user who wrote a file can read it. Deleting it is safe.
         */
        public Builder cacheDir(Path folder) {
            settings.cacheDir = folder.toAbsolutePath();
            return this;
        }

        /** Sets the user to log in as, in place of one in the URI. A token for HTTPS needs none on most hosts. */
        public Builder username(String username) {
            settings.address = settings.address.withUser(requireNonNull(username, "username"));
            return this;
        }

        /**
         * Sets the token or password for HTTPS, which goes to no other host, or the passphrase of the private key for SSH,
         * where only a key can log in.
         */
        public Builder password(String password) {
            settings.address = settings.address.withPassword(requireNonNull(password, "password"));
            return this;
        }

        /** Sets a file that holds the password. It is read at each fetch, so a token can be renewed. */
        public Builder passwordFile(Path file) {
            settings.token = () -> DecodedText.of(Files.readAllBytes(file)).text();
            return this;
        }

        /** Sets what gives the password. It is asked at each fetch, within the timeout, so a token can be renewed. */
        public Builder passwordSupplier(Supplier<String> supplier) {
            settings.token = supplier::get;
            return this;
        }

        /** Keeps only the skills whose full names match a pattern, in which {@code *} is any text. By default all are kept. */
        public Builder include(String... patterns) {
            settings.names = new NameFilter(
                    Stream.of(patterns).map(String::strip).map(NamePattern::new).toList(), settings.names.exclude());
            return this;
        }

        /** Leaves out the skills whose full names match a pattern, even if they are included. */
        public Builder exclude(String... patterns) {
            settings.names = new NameFilter(
                    settings.names.include(),
                    Stream.of(patterns).map(String::strip).map(NamePattern::new).toList());
            return this;
        }

        /**
         * Serves nothing by itself: each skill that a commit changes becomes a pending version, published by {@code git:<id>}, in
         * the repository whose sources the same registry has.
         */
        public Builder review(String id) {
            check(!id.isBlank(), "Give the source an id to be reviewed under.");
            settings.review = id;
            return this;
        }

        /** Lets its skills earn tools, {@code Bash} and a pattern's state by the names and namespaces of the application's own. */
        public Builder trusted(boolean trusted) {
            settings.trusted = trusted;
            return this;
        }

        /** Sets the file of the private key for SSH. By default the usual keys in {@code ~/.ssh} are tried. */
        public Builder privateKey(Path file) {
            settings.privateKey = file.toAbsolutePath();
            return this;
        }

        /** Sets the file that must hold the SSH server's key; by default {@code ~/.ssh/known_hosts}. */
        public Builder knownHosts(Path file) {
            settings.knownHosts = file.toAbsolutePath();
            return this;
        }

        /** Sets the clock for the times in {@link GitSource#status()}. */
        public Builder clock(Clock clock) {
            settings.clock = requireNonNull(clock, "clock");
            return this;
        }

        /**
         * Makes the source. Nothing is fetched until a registry reads it.
         *
         * @throws IllegalStateException if a library that it needs is missing; the message names the dependency
         */
        public GitSource build() {
            need("org.eclipse.jgit.lib.Repository", "org.eclipse.jgit");
            if (settings.address.isSsh()) {
                need("org.eclipse.jgit.transport.sshd.SshdSessionFactory", "org.eclipse.jgit.ssh.apache");
            }
            return new GitFollower(settings);
        }

        private void need(String className, String artifact) {
            try {
                Class.forName(className, false, GitSource.class.getClassLoader());
            } catch (ClassNotFoundException | LinkageError e) {
                throw new IllegalStateException(
                        "Reading skills from " + settings.address + " needs JGit. Add the dependency "
                                + "org.eclipse.jgit:" + artifact + ":" + GitSettings.JGIT_VERSION + ".");
            }
        }

        private static void check(boolean holds, String otherwise) {
            if (!holds) {
                throw new IllegalArgumentException(otherwise);
            }
        }
    }
}
