package io.skillregistry.shell;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillView;
import io.skillregistry.internal.registry.RepeatingTask;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands for the skills that the operator names, in a {@link Sandbox} and never on the host. Make one for the
 * application, give it to the agent's builder, and close it at the end. Safe for any number of threads.
 */
public final class SkillShell implements AutoCloseable {

    private static final Duration CLEAN_UP_INTERVAL = Duration.ofSeconds(1);

    final Sandbox sandbox;
    final ShellSettings settings;
    final WorkingFolders folders;
    final Semaphore running;

    private final List<NamePattern> skills;
    private final List<NamePattern> tenantSkills;
    private final List<ShellListener> listeners;
    private final RepeatingTask cleaner;
    private volatile boolean closed;

    private SkillShell(Builder builder, Sandbox sandbox, ShellSettings settings) throws IOException {
        this.sandbox = sandbox;
        this.settings = settings;
        this.skills = builder.skills;
        this.tenantSkills = builder.tenantSkills;
        this.listeners = List.copyOf(builder.listeners);
        this.running = new Semaphore(builder.commands, true);
        this.folders = new WorkingFolders(settings);
        this.cleaner = new RepeatingTask("skill-shell-cleaner", CLEAN_UP_INTERVAL, folders::cleanUp);
    }

    /** Starts a shell that allows no skill and has every default. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns whether the operator's patterns let this skill run commands. Its frontmatter has no say. */
    public boolean allows(Skill skill) {
        return (skill.scope() == SkillScope.TENANT ? tenantSkills : skills)
                .stream().anyMatch(rule -> rule.matches(skill.fullName()));
    }

    /** Logs a warning for each pattern that names none of these skills. An agent does so when it is built. */
    public void warnOfUnusedPatterns(SkillView view) {
        if (skills.isEmpty() && tenantSkills.isEmpty()) {
            Host.LOG.log(System.Logger.Level.WARNING, "No skill may run commands. Name some in skills.shell.skills.");
        }
        for (NamePattern rule : skills) {
            if (view.list().stream().map(Skill::fullName).noneMatch(rule::matches)) {
                Host.LOG.log(
                        System.Logger.Level.WARNING,
                        "The pattern " + Text.quote(rule.pattern()) + " in skills.shell.skills matches no skill. Use a"
                                + " full name, with * for any text.");
            }
        }
    }

    /** Returns where a script finds a skill's folder. The path is the same from every source and on every replica. */
    public String directory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.pathOf(skill);
    }

    /** Returns where a script finds the folder of a skill's plugin, or the skill's own if it is in no plugin. */
    public String pluginDirectory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.topOf(skill);
    }

    /** Returns what a model needs to know about where its commands run. */
    public String description() {
        return "Each command starts anew in the working folder " + Sandbox.WORK + ", which holds the user's files. Save"
                + " the files that the user should get there. Only it and " + Sandbox.TMP + " can be written, and their"
                + " files stay for later commands, but no process, variable or cd does. A command is stopped after "
                + settings.timeout().toMillis() / 1000.0 + " s."
                + (settings.network() ? "" : " There is no network, so nothing can be installed.");
    }

    /**
     * Starts a request, which costs nothing until it is used. The caller closes the session.
     *
     * @param conversation the id under which the working folder is kept for the tenant's later requests, or null for a
     *     folder of this request's own
     */
    public ShellSession session(@Nullable String tenant, @Nullable String conversation) {
        return new ShellSession(this, tenant, conversation);
    }

    /** Deletes a conversation's working folder now, as when its user deletes the chat. */
    public void delete(@Nullable String tenant, String conversation) {
        folders.delete(key(tenant, conversation));
    }

    /** Stops the commands that are running, and deletes every working folder. */
    @Override
    public void close() {
        closed = true;
        cleaner.close();
        folders.close();
    }

    boolean isClosed() {
        return closed;
    }

    static Object key(@Nullable String tenant, String conversation) {
        return List.of(Optional.ofNullable(tenant), conversation);
    }

    Optional<String> refusal(ShellCommand command) {
        try {
            return listeners.stream()
                    .flatMap(listener -> listener.refusal(command).stream())
                    .findFirst();
        } catch (RuntimeException e) {
            Host.LOG.log(System.Logger.Level.WARNING, "A listener failed to check a command, so it is refused.", e);
            return Optional.of("It could not be checked.");
        }
    }

    void report(ShellCommand.Result result) {
        for (ShellListener listener : listeners) {
            try {
                listener.onResult(result);
            } catch (RuntimeException e) {
                Host.LOG.log(System.Logger.Level.WARNING, "A listener for commands failed; the request goes on.", e);
            }
        }
    }

    /** Returns a command with its whole environment in front, so that it is the same in every sandbox. */
    String script(List<Skill> inForce, String command) {
        Skill latest = inForce.get(inForce.size() - 1);
        StringBuilder path = new StringBuilder();
        settings.mounts().stream()
                .map(mount -> mount.resolve("bin"))
                .filter(Files::isDirectory)
                .forEach(bin -> path.append(bin).append(':'));
        // Numeric libraries would start a thread for each of the machine's cores, and so meet the limits.
        return "export HOME=" + Sandbox.TMP + " USER=nobody LANG=C.UTF-8 PYTHONUNBUFFERED=1 OMP_NUM_THREADS=2"
                + " PATH=" + quote(path.toString()) + "\"$PATH\""
                + " CLAUDE_SKILL_DIR=" + quote(directory(latest))
                + " CLAUDE_PLUGIN_ROOT=" + quote(pluginDirectory(latest))
                + "\n" + command;
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    /** Runs a first script, to prove that the sandbox works with these settings. */
    private void check() throws IOException {
        StringBuilder script = new StringBuilder();
        for (Path mount : settings.mounts()) {
            String advice = "Scripts cannot read " + mount + ". Let every user read it, as with chmod -R o+rX.";
            script.append("test -r " + quote(mount.toString()) + " || echo " + quote(advice) + "\n");
        }
        Object key = new Object();
        WorkingFolder folder = folders.use(key, true);
        folder.create();
        folder.skills.update(List.of(), Map.of());
        Execution execution = new Execution(settings, folder);
        Sandbox.Exit exit =
                execution.run(sandbox, script + "echo ready > ready && cat ready", Duration.ofMinutes(1), () -> false);
        if (exit.code() != 0 || !execution.output().strip().equals("ready")) {
            throw new IOException(
                    "A first command ended with code " + exit.code() + " and said: " + execution.output());
        }
        if (!Files.exists(folder.work.resolve("ready"))) {
            throw new IOException("What a script writes does not reach the working folder. Set skills.shell.directory"
                    + " to a folder that the sandbox shares with the service.");
        }
        folders.delete(key);
    }

    /** Collects a shell's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {

        private static final long MB = 1 << 20;

        private final List<ShellListener> listeners = new ArrayList<>();
        private List<NamePattern> skills = List.of();
        private List<NamePattern> tenantSkills = List.of();
        private @Nullable Sandbox sandbox;
        private Duration timeout = Duration.ofSeconds(60);
        private boolean network;
        private List<Path> mounts = List.of();
        private long memory = 1024 * MB;
        private int processes = 128;
        private long disk = 256 * MB;
        private int output = 30_000;
        private int commands = 4;
        private Path directory = Path.of(System.getProperty("java.io.tmpdir"));
        private Duration maxAge = Duration.ofHours(24);
        private long totalDisk = 4096 * MB;
        private Clock clock = Clock.systemUTC();

        private Builder() {}

        /** Sets the skills that may run commands, as full names in which {@code *} stands for any text. */
        public Builder skills(List<String> patterns) {
            this.skills = rules(patterns);
            return this;
        }

        /** Sets the same for tenants' own skills, which {@link #skills} never covers. A tenant can choose any name. */
        public Builder tenantSkills(List<String> patterns) {
            this.tenantSkills = rules(patterns);
            return this;
        }

        /** Sets the sandbox; by default, {@link Sandbox#bubblewrap()}. */
        public Builder sandbox(Sandbox sandbox) {
            this.sandbox = requireNonNull(sandbox, "sandbox");
            return this;
        }

        /** Sets how long a command may run; by default, 60 s. It waits up to half as long for its turn. */
        public Builder timeout(Duration timeout) {
            atLeast(1, timeout.toMillis(), "timeout", "1ms");
            this.timeout = timeout;
            return this;
        }

        /** Sets whether scripts may use the network, and so reach all that the service can; by default they may not. */
        public Builder network(boolean network) {
            this.network = network;
            return this;
        }

        /** Sets more folders that scripts can read, each at its own path. A {@code bin} in one is put on the PATH. */
        public Builder mounts(List<Path> folders) {
            this.mounts = folders.stream()
                    .map(folder -> folder.toAbsolutePath().normalize())
                    .toList();
            return this;
        }

        /** Sets the most memory of one command; by default, 1 GB. */
        public Builder memory(long bytes) {
            this.memory = atLeast(16 * MB, bytes, "memory", "16MB");
            return this;
        }

        /** Sets the most processes and threads of one command; by default, 128. */
        public Builder processes(int count) {
            this.processes = (int) atLeast(4, count, "processes", "4");
            return this;
        }

        /** Sets the most that one working folder and its {@code /tmp} hold together; by default, 256 MB. */
        public Builder disk(long bytes) {
            this.disk = atLeast(MB / 16, bytes, "disk", "64KB");
            return this;
        }

        /** Sets the most of a command's output that is kept; by default, 30,000 bytes. */
        public Builder output(long bytes) {
            if (bytes > 16 * MB) {
                throw new IllegalArgumentException("skills.shell.output must be at most 16MB");
            }
            this.output = (int) atLeast(100, bytes, "output", "100B");
            return this;
        }

        /** Sets the most commands that run at once; by default, 4. */
        public Builder commands(int count) {
            this.commands = (int) atLeast(1, count, "commands", "1");
            return this;
        }

        /** Sets where the private folder of all working folders is made; by default, in {@code java.io.tmpdir}. */
        public Builder directory(Path directory) {
            this.directory = directory.toAbsolutePath();
            return this;
        }

        /** Sets how long a working folder is kept after its last use; by default, 24 hours. */
        public Builder maxAge(Duration age) {
            atLeast(1, age.toSeconds(), "max-age", "1s");
            this.maxAge = age;
            return this;
        }

        /** Sets the size of all working folders above which the least recently used are deleted; by default, 4 GB. */
        public Builder totalDisk(long bytes) {
            this.totalDisk = atLeast(MB / 16, bytes, "total-disk", "64KB");
            return this;
        }

        /** Adds a listener, which may refuse commands. Listeners are asked in the order that they were added. */
        public Builder listener(ShellListener listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return this;
        }

        Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Makes the shell, and runs a first command in its sandbox.
         *
         * @throws IllegalStateException if the sandbox cannot run. The message says why, and what to do.
         */
        public SkillShell build() {
            SkillShell shell = null;
            try {
                if (!directory.getFileSystem().supportedFileAttributeViews().contains("unix")) {
                    throw new IOException("They need Linux or macOS. On Windows, run the service under WSL 2.");
                }
                Path parent = Files.createDirectories(directory).toRealPath();
                for (Path mount : mounts) {
                    checkMount(mount, parent);
                }
                shell = new SkillShell(
                        this,
                        sandbox != null ? sandbox : Sandbox.bubblewrap(),
                        new ShellSettings(
                                timeout, network, mounts, memory, processes, disk, output, parent, maxAge, totalDisk,
                                clock));
                shell.check();
                shell.folders.deleteAbandoned();
                return shell;
            } catch (IOException e) {
                if (shell != null) {
                    shell.close();
                }
                String why = e instanceof FileSystemException
                        ? Text.reason(e) + ". Set skills.shell.directory to a folder that the service can write to."
                        : e.getMessage();
                throw new IllegalStateException(
                        "The sandbox for scripts does not work, and they never run without one. " + why, e);
            }
        }

        private static void checkMount(Path mount, Path workingFolders) throws IOException {
            String problem = null;
            if (!Files.exists(mount)) {
                problem = "does not exist. Create it, or remove it from the list.";
            } else if (workingFolders.startsWith(mount.toRealPath())) {
                problem = "holds every conversation's working folder. Mount less, or move skills.shell.directory.";
            } else if (mount.equals(Path.of(Sandbox.TMP))
                    || Stream.of(Sandbox.SKILLS, Sandbox.WORK, "/proc", "/dev").anyMatch(mount::startsWith)) {
                problem = "has a path that the sandbox uses itself. Move it.";
            }
            if (problem != null) {
                throw new IllegalArgumentException(mount + " in skills.shell.mounts " + problem);
            }
        }

        private static List<NamePattern> rules(List<String> patterns) {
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
