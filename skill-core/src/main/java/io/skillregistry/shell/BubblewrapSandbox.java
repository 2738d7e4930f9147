package io.skillregistry.shell;

import static java.util.Collections.addAll;

import io.skillregistry.shell.ShellCommand.Limit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a script in new Linux namespaces, through {@code bwrap}. */
final class BubblewrapSandbox implements Sandbox {

    private static final String ADVICE = """
            Bubblewrap must be 0.8 or later, and needs Bash, util-linux and the right to create namespaces. Docker and \
            unprivileged pods withhold that right, and on Ubuntu 24.04 bwrap needs an AppArmor profile that allows \
            "userns". Grant it, or set skills.shell.sandbox=container or kubernetes.""";

    private static final long WATCH_MILLIS = 50;
    private static final int CAP_SYS_ADMIN = 21;

    /** The kernel lets a script go this far past its limit on processes, so that the watch can see it do so. */
    private static final int SPARE_PROCESSES = 8;

    private final Path bwrap;
    private final boolean privileged;
    private final BubblewrapMounts mounts;

    BubblewrapSandbox(Collection<Path> service) {
        this.bwrap = Host.find("bwrap")
                .orElseThrow(() -> new IllegalStateException("Scripts cannot run, because bwrap is not on the PATH."
                        + " On Linux, install the package bubblewrap. Elsewhere, set skills.shell.sandbox=container."));
        String capabilities = ProcessStatus.of(ProcessHandle.current()).text("CapEff");
        this.privileged = Host.isRoot() && (Long.parseUnsignedLong("0" + capabilities, 16) >> CAP_SYS_ADMIN & 1) == 1;
        this.mounts = new BubblewrapMounts(service);
    }

    /** The kernel ends the sandbox when the thread that started it ends, so one platform thread must stay in here. */
    @Override
    public Exit run(Job job) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command(job)).redirectErrorStream(true);
        builder.environment().clear();
        Process process = builder.start();
        try {
            if (privileged) {
                shareOutputPipe(process);
            }
            ScriptProcess script = new ScriptProcess(process, job);
            Limit limit = null;
            while (limit == null && !process.waitFor(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
                limit = exceeded(process, job);
            }
            stop(process);
            return new Exit(script.exitCode(ADVICE), limit);
        } finally {
            stop(process);
        }
    }

    private List<String> command(Job job) throws IOException {
        List<String> command = new ArrayList<>(List.of(bwrap.toString(), "--die-with-parent", "--new-session"));
        addAll(command, "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--as-pid-1");
        addAll(command, "--hostname", "sandbox", "--cap-drop", "ALL");
        if (!job.network()) {
            command.add("--unshare-net");
        }
        if (privileged) {
            addAll(command, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID");
        } else {
            addAll(command, "--unshare-user", "--disable-userns", "--uid", "65534", "--gid", "65534");
        }
        command.addAll(mounts.arguments(job));
        // This shell is process 1. When it ends, the kernel ends every other process before bwrap returns.
        addAll(command, "--chdir", WORK, "/bin/sh", "-c", "\"$@\"; exit", "sh");
        if (privileged) {
            // The kernel does not limit root's processes, so the script runs as another user. Its own user namespace
            // gives it its own count of processes, and since that maps no user, it cannot create further namespaces.
            addAll(command, "/usr/bin/setpriv", "--reuid", Host.SCRIPT_USER, "--regid", Host.SCRIPT_USER);
            addAll(command, "--clear-groups", "/usr/bin/unshare", "--user");
        }
        String limits = "ulimit -c 0 -d " + job.memory() / 1024 + " -f " + job.fileSize() / 1024 + " -u "
                + (job.processes() + SPARE_PROCESSES);
        addAll(
                command,
                "/bin/bash",
                "-c",
                limits + " || exit; IFS= read -rd '' BASH_SCRIPT; eval \"$BASH_SCRIPT\"",
                "bash");
        return command;
    }

    /** The pipe belongs to root, so the script's user could not open it again as {@code /dev/stderr}. */
    private static void shareOutputPipe(Process process) {
        try {
            Host.permit(Path.of("/proc/" + process.pid() + "/fd/1"), "rw--w--w-");
        } catch (IOException ignored) {
            // The sandbox has failed already, and its output says why.
        }
    }

    /** Without a control group the kernel limits each process alone, so the sums are checked here. */
    private static @Nullable Limit exceeded(Process sandbox, Job job) {
        List<ProcessStatus> all = sandbox.descendants().map(ProcessStatus::of).toList();
        // Process 1 is ours, and does not count.
        if (all.stream().mapToLong(status -> status.number("Threads")).sum() - 1 > job.processes()) {
            return Limit.PROCESSES;
        }
        long kilobytes = all.stream()
                .mapToLong(status -> status.number("RssAnon") + status.number("RssShmem") + status.number("VmSwap"))
                .sum();
        return kilobytes * 1024 > job.memory() ? Limit.MEMORY : null;
    }

    /** Ends process 1 and not bwrap itself, because bwrap then returns only when all the other processes are gone. */
    private static void stop(Process sandbox) {
        boolean interrupted = false;
        while (sandbox.isAlive()) {
            sandbox.children().forEach(ProcessHandle::destroyForcibly);
            try {
                sandbox.waitFor(WATCH_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
