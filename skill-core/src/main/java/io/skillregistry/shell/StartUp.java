package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a shell and proves that it works, so that a bad sandbox or setting fails the start and not a chat. */
final class StartUp {

    private StartUp() {}

    /** Returns a shell that has run a first script, or throws and leaves nothing behind. */
    static ShellEngine start(Sandbox sandbox, ShellSettings settings, Clock clock) {
        ShellEngine shell = null;
        try {
            if (!settings.directory()
                    .getFileSystem()
                    .supportedFileAttributeViews()
                    .contains("unix")) {
                throw new IOException("They need Linux or macOS. On Windows, run the service under WSL 2.");
            }
            Path directory = Files.createDirectories(settings.directory()).toRealPath();
            for (Path mount : settings.mounts()) {
                checkMount(mount, directory);
            }
            shell = new ShellEngine(sandbox, settings, clock);
            runFirstScript(shell);
            Scratch.deleteAbandoned(settings.directory());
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

    /** Runs a first script, to prove that the sandbox works with these settings. */
    private static void runFirstScript(ShellEngine shell) throws IOException {
        ShellSettings settings = shell.settings;
        StringBuilder script = new StringBuilder();
        for (Path mount : settings.mounts()) {
            String advice = "Scripts cannot read " + mount + ". Let every user read it, as with chmod -R o+rX.";
            script.append(
                    "test -r " + ShellEngine.quote(mount.toString()) + " || echo " + ShellEngine.quote(advice) + "\n");
        }
        Object key = new Object();
        WorkingFolder folder = shell.folders.use(key, true);
        folder.create();
        folder.skills.update(List.of(), Map.of());
        Execution execution = new Execution(settings, folder);
        Sandbox.Exit exit = execution.run(
                shell.sandbox, script + "echo ready > ready && cat ready", Duration.ofMinutes(1), () -> false);
        if (exit.code() != 0 || !execution.output().strip().equals("ready")) {
            throw new IOException(
                    "A first command ended with code " + exit.code() + " and said: " + execution.output());
        }
        if (!Files.exists(folder.work.resolve("ready"))) {
            throw new IOException("What a script writes does not reach the working folder. Set skills.shell.directory"
                    + " to a folder that the sandbox shares with the service.");
        }

        shell.folders.delete(key);
    }
}
