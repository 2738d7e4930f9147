package io.skillregistry.shell;

import static io.skillregistry.shell.ShellSettings.MB;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Skill;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands for the skills that the operator names, in a {@link Sandbox} and never on the host. Make one for the
 * application, give it to the agent's builder, and close it at the end. Safe for any number of threads.
 *
 * <p>Not meant to be implemented by applications: it may gain methods. To run commands elsewhere, implement {@link Sandbox}.
 */
public interface SkillShell extends AutoCloseable {

    /** Starts a shell that allows no skill and has every default. */
    static Builder builder() {
        return new Builder();
    }

    /**
     * Deletes a conversation's working folder, as when its user deletes the chat. On this machine, it waits for a command that is running there.
     *
     * @param tenant the tenant's id, or null for a conversation with no tenant
     * @throws java.io.UncheckedIOException if it is left
     */
    void delete(@Nullable String tenant, String conversation);

    /**
     * Deletes all of a tenant's working folders and pods, and the files kept from its requests.
     *
     * @throws java.io.UncheckedIOException if some are left, so that the call must be repeated
     */
    void deleteTenant(String tenant);

    /** Returns whether the operator's patterns let a skill run commands. */
    boolean allows(Skill skill);

    /** Returns what is wrong with the operator's patterns, given the skills that there are. */
    List<String> warnings(List<Skill> skills);

    /** Returns where a script finds a skill's folder. The path is the same from every source and on every replica. */
    String directory(Skill skill);

    /** Returns where a script finds the folder of a skill's plugin, or the skill's own if it is in no plugin. */
    String pluginDirectory(Skill skill);

    /** Returns what a model needs to know about where its commands run. */
    String description();

    /** Returns the size in bytes of the largest image that a model is shown, which is 0 if it is shown none. */
    long imageSize();

    /**
     * Starts a request, which costs nothing until it is used. An agent does this by itself. The caller closes the session.
     *
     * @param conversation the id under which the working folder is kept for the tenant's later requests, or null for a
     *     folder of this request's own
     */
    ShellSession session(@Nullable String tenant, @Nullable String conversation);

    /** Stops the commands that are running, and deletes every working folder on this machine. Pods stay. */
    @Override
    void close();

    /** Collects a shell's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    final class Builder {

        final ShellSettings settings = new ShellSettings();

        private Builder() {}

        /** Sets the skills that may run commands, as full names in which {@code *} stands for any text. */
        public Builder skills(List<String> patterns) {
            settings.skills = parse(patterns);
            return this;
        }

        /** Sets the same for tenants' own skills, which {@link #skills} never covers. A tenant can choose any name. */
        public Builder tenantSkills(List<String> patterns) {
            settings.tenantSkills = parse(patterns);
            return this;
        }

        /** Sets the sandbox; by default, {@link Sandbox#bubblewrap()}. */
        public Builder sandbox(Sandbox sandbox) {
            settings.sandbox = requireNonNull(sandbox, "sandbox");
            settings.cluster = null;
            return this;
        }

        /** Runs commands in pods, in place of a {@link Sandbox}. */
        public Builder kubernetes(KubernetesSandbox cluster) {
            settings.cluster = requireNonNull(cluster, "cluster");
            return this;
        }

        /** Sets how long a command may run; by default, 60 s. It waits up to half as long for its turn. */
        public Builder timeout(Duration timeout) {
            atLeast(1, timeout.toMillis(), "timeout", "1ms");
            settings.timeout = timeout;
            return this;
        }

        /** Sets whether scripts may use the network, and so reach all that the service can; by default they may not. */
        public Builder network(boolean network) {
            settings.network = network;
            return this;
        }

        /** Sets more folders that scripts can read, each at its own path. A {@code bin} in one is put on the PATH. */
        public Builder mounts(List<Path> folders) {
            settings.mounts = folders.stream()
                    .map(folder -> folder.toAbsolutePath().normalize())
                    .toList();
            return this;
        }

        /** Sets variables for every command. */
        public Builder environment(Map<String, String> variables) {
            variables.forEach((name, value) -> {
                if (!name.matches("[A-Za-z_]\\w*") || value.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException(
                            Text.quote(name) + " in skills.shell.environment is not a variable."
                                    + " Name it with letters, digits and _, and give it a value with no NUL.");
                }
            });
            settings.environment = new TreeMap<>(variables);
            return this;
        }

        /** Sets the largest image that {@code Read} shows the model; by default, 3 MB. Use 0 for a model that takes none. */
        public Builder imageSize(long bytes) {
            if (bytes < 0 || bytes > 16 * MB) {
                throw new IllegalArgumentException("skills.shell.image-size must be from 0 to 16MB");
            }
            settings.imageSize = bytes;
            return this;
        }

        /** Sets the most memory of one command; by default, 1 GB. */
        public Builder memory(long bytes) {
            settings.memory = atLeast(16 * MB, bytes, "memory", "16MB");
            return this;
        }

        /** Sets the most processes and threads of one command; by default, 128. */
        public Builder processes(int count) {
            settings.processes = (int) atLeast(4, count, "processes", "4");
            return this;
        }

        /** Sets the most that one working folder and its {@code /tmp} hold together; by default, 256 MB in about 30,000 files. */
        public Builder disk(long bytes) {
            settings.disk = atLeast(MB / 16, bytes, "disk", "64KB");
            return this;
        }

        /** Sets the most of a command's output that is kept; by default, 30,000 bytes. */
        public Builder output(long bytes) {
            if (bytes > 16 * MB) {
                throw new IllegalArgumentException("skills.shell.output must be at most 16MB");
            }
            settings.output = (int) atLeast(100, bytes, "output", "100B");
            return this;
        }

        /** Sets the most commands that run at once; by default, 4. One tenant gets half of them at most. */
        public Builder commands(int count) {
            settings.commands = (int) atLeast(1, count, "commands", "1");
            return this;
        }

        /** Sets where the private folder of all working folders is made; by default, in {@code java.io.tmpdir}. */
        public Builder directory(Path directory) {
            settings.directory = directory.toAbsolutePath();
            return this;
        }

        /** Sets how long a working folder is kept after its last use; by default, 24 hours. */
        public Builder maxAge(Duration age) {
            atLeast(1, age.toSeconds(), "max-age", "1s");
            settings.maxAge = age;
            return this;
        }

        /** Sets the size of all working folders above which the least recently used are deleted; by default, 4 GB. */
        public Builder totalDisk(long bytes) {
            settings.totalDisk = atLeast(MB / 16, bytes, "total-disk", "64KB");
            return this;
        }

        /** Adds a listener, which may refuse commands. Listeners are asked in the order that they were added. */
        public Builder listener(ShellListener listener) {
            settings.listeners = Stream.concat(
                            settings.listeners.stream(), Stream.of(requireNonNull(listener, "listener")))
                    .toList();
            return this;
        }

        /**
         * Makes the shell, and runs a first command in its sandbox.
         *
         * @throws IllegalStateException if the sandbox cannot run. The message says why, and what to do.
         */
        public SkillShell build() {
            if (settings.cluster == null && settings.sandbox == null) {
                settings.sandbox = Sandbox.bubblewrap();
            }
            return StartUp.start(settings.copy());
        }

        private static List<NamePattern> parse(List<String> patterns) {
            return patterns.stream().map(NamePattern::new).toList();
        }

        private static long atLeast(long least, long value, String property, String leastAsWritten) {
            if (value < least) {
                throw new IllegalArgumentException("skills.shell." + property + " must be at least " + leastAsWritten);
            }
            return value;
        }
    }
}
