package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.addAll;

import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.ShellCommand.Limit;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Runs a script in a new container, through the {@code docker} or {@code podman} command. */
final class ContainerSandbox implements Sandbox {

    private static final String ADVICE = "The engine must have the image already, and the image needs /bin/sh and cat."
            + " Check skills.shell.image, skills.shell.container-command and skills.shell.container-options.";

    /** This shell is process 1, which no signal from inside can end, so the script gets a shell of its own. */
    private static final String START = "\"$(command -v bash || echo /bin/sh)\" -c 'eval \"$(cat)\"'; exit";

    /**
     * A container outlives the client that started it, so a guard removes it. The guard reads three lines: the client's
     * process id, word that the client has ended, and word that the container is gone. If its input ends early, as it
     * does even when the JVM is killed, it does what is left to do.
     */
    private static final String GUARD = """
            trap '' HUP INT TERM
            read -r client
            read -r ended || kill -9 "$client"
            read -r gone || { "$@"; sleep 0.2; "$@"; }""";

    /** Unless these are given, Podman takes them from its environment and Docker from its config.json, passwords too. */
    private static final List<String> PROXY_VARIABLES =
            List.of("HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY");

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Pattern ROOTLESS = Pattern.compile("(?m)^\\s*rootless(: true)?$");
    private static final Pattern NO_CONTROL_GROUPS =
            Pattern.compile("cgroupVersion: v1|cgroupControllers: \\[]|Cgroup Driver: none");

    private final String image;
    private final List<String> options;
    private final Engine engine;
    private final String user;
    private final boolean hasControlGroups;

    /** An engine's command, and what it printed for {@code info}. */
    private record Engine(List<String> command, String info) {}

    ContainerSandbox(String image, List<String> engine, List<String> options) {
        if (image.isBlank() || image.startsWith("-")) {
            throw new IllegalArgumentException("Set skills.shell.image to the image that scripts are to run in.");
        }
        this.image = image;
        this.options = List.copyOf(options);
        this.engine =
                firstThatAnswers(engine.isEmpty() ? List.of(List.of("docker"), List.of("podman")) : List.of(engine));
        boolean rootless = ROOTLESS.matcher(this.engine.info()).find();
        // The service must be able to read and delete what a script writes. A rootless engine's root is its own user.
        this.user = rootless ? "0:0" : Host.isRoot() ? Host.SCRIPT_USER + ":" + Host.SCRIPT_USER : Host.user();
        this.hasControlGroups =
                !rootless || !NO_CONTROL_GROUPS.matcher(this.engine.info()).find();
        if (!hasControlGroups) {
            Host.LOG.log(
                    System.Logger.Level.WARNING,
                    "The rootless container engine has no control groups, so skills.shell.memory limits each process"
                            + " alone, and running commands share skills.shell.processes. Use cgroup v2 with delegation.");
        }
    }

    private static Engine firstThatAnswers(List<List<String>> candidates) {
        StringBuilder failures = new StringBuilder();
        for (List<String> command : candidates) {
            try {
                Host.Answer info = Host.ask(PATIENCE, with(command, "info"));
                if (info.exitCode() == 0) {
                    return new Engine(List.copyOf(command), info.output());
                }
                failures.append("\n" + command.get(0) + ": " + Text.oneLine(info.output()));
            } catch (IOException e) {
                failures.append("\n" + command.get(0) + ": " + e.getMessage());
            }
        }
        throw new IllegalStateException("Scripts cannot run, because no container engine answers. Install and start"
                + " Docker or Podman, or name it in skills.shell.container-command." + failures);
    }

    @Override
    public Exit run(Job job) throws IOException, InterruptedException {
        String name = "skill-shell-" + UUID.randomUUID();
        List<String> command = command(job, name);
        List<String> guardCommand = new ArrayList<>(List.of("/bin/sh", "-c", GUARD, "sh"));
        guardCommand.addAll(with(engine.command(), "rm", "--force", "--volumes", name));
        Process guard = new ProcessBuilder(guardCommand)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        try (OutputStream toGuard = guard.getOutputStream()) {
            Process client = new ProcessBuilder(command)
                    // Podman leaves a file there when a script runs out of memory.
                    .directory(job.tmp().resolveSibling("").toFile())
                    .redirectErrorStream(true)
                    .start();
            toGuard.write((client.pid() + "\n").getBytes(UTF_8));
            toGuard.flush();
            ScriptProcess script = new ScriptProcess(client, job);
            client.waitFor();
            // The client's process id may now go to another process, which the guard must not kill.
            toGuard.write('\n');
            toGuard.flush();
            int code = script.exitCode(ADVICE);
            // From 125 on, the code may be the client's own, and then the container may still be running.
            if (code < 125) {
                toGuard.write('\n');
            }
            // Inside a container, only the kernel is likely to kill a script, and it does so for memory.
            return new Exit(code, code == Execution.KILLED && hasControlGroups ? Limit.MEMORY : null);
        } finally {
            // An interrupt must not end this wait, since the container may be running until the guard is done.
            guard.onExit().join();
        }
    }

    private List<String> command(Job job, String name) throws IOException {
        List<String> command = with(engine.command(), "run", "--rm", "--interactive", "--name", name, "--pull=never");
        addAll(command, "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--user=" + user);
        addAll(command, "--log-driver=none", "--stop-timeout=0", "--hostname=sandbox", "--shm-size=" + job.memory());
        addAll(command, "--ulimit=core=0:0", ulimit("fsize", job.fileSize()));
        String start = START;
        if (hasControlGroups) {
            addAll(command, "--memory=" + job.memory(), "--memory-swap=" + job.memory());
            command.add("--pids-limit=" + (job.processes() + 1));
        } else {
            // The engine's runtime has to start within this limit too, so it gets some threads more.
            command.add(ulimit("nproc", job.processes() + 32L));
            start = "ulimit -d " + job.memory() / 1024 + " && " + START;
        }
        if (!job.network()) {
            command.add("--network=none");
        }
        for (String key : PROXY_VARIABLES) {
            addAll(command, "--env=" + key + "=", "--env=" + key.toLowerCase(Locale.ROOT) + "=");
        }
        if (engine.info().contains("buildahVersion")) {
            // Podman would pass on the service's host names, and add writable folders.
            addAll(command, "--no-hosts", "--read-only-tmpfs=false", "--image-volume=ignore");
            command.add(mount(Host.hostsFile(job), "/etc/hosts") + ",readonly");
        }
        addAll(command, mount(job.skills(), SKILLS) + ",readonly", mount(job.work(), WORK), mount(job.tmp(), TMP));
        for (Path folder : job.mounts()) {
            command.add(mount(folder, folder.toString()) + ",readonly");
        }
        for (var packages : NodePackages.atTheRoot(job.mounts()).entrySet()) {
            command.add(mount(packages.getValue(), packages.getKey().toString()) + ",readonly");
        }
        command.addAll(options);
        addAll(command, "--workdir=" + WORK, "--entrypoint=/bin/sh", image, "-c", start);
        return command;
    }

    private static String ulimit(String name, long value) {
        return "--ulimit=" + name + "=" + value + ":" + value;
    }

    private static String mount(Path source, String target) throws IOException {
        if (source.toString().contains(",") || source.toString().contains("\"")) {
            throw new IOException("A container cannot mount " + source + ". Use a path with no comma or quote.");
        }
        return "--mount=type=bind,source=" + source + ",target=" + target;
    }

    private static List<String> with(List<String> command, String... arguments) {
        List<String> all = new ArrayList<>(command);
        addAll(all, arguments);
        return all;
    }
}
