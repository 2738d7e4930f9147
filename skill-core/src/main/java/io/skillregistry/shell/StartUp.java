package io.skillregistry.shell;

import static io.skillregistry.shell.ScriptEnvironment.quote;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Workspaces.Owner;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes a shell and proves that it works, so that a bad sandbox or setting fails the start and not a chat. */
final class StartUp {

    /** A first pod may have to pull a large image. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** Starts the id of the request that tries the sandbox. */
    static final String REQUEST = "skill-start-up-";

    private StartUp() {}

    /** Returns a shell that has run a first script, or throws and leaves nothing behind. */
    static ShellEngine start(ShellSettings settings) {
        ShellEngine shell = null;
        try {
            if (!settings.directory
                    .getFileSystem()
                    .supportedFileAttributeViews()
                    .contains("unix")) {
                throw new IOException("They need Linux or macOS. On Windows, run the service under WSL 2.");
            }
            Path directory = Files.createDirectories(settings.directory).toRealPath();
            for (Path mount : settings.mounts) {
                checkMount(mount, directory);
            }
            shell = new ShellEngine(settings);
            runFirstScript(shell);
            Scratch.deleteAbandoned(settings.directory);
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
        StringBuilder script = new StringBuilder();
        for (Path mount : shell.settings.mounts) {
            String advice = "Scripts cannot read " + mount + ". Let every user read it, as with chmod -R o+rX.";
            script.append("test -r " + quote(mount.toString()) + " || echo " + quote(advice) + "\n");
        }
        Owner key = new Owner(null, null, REQUEST + UUID.randomUUID());
        try (Workspace workspace = shell.workspaces.open(key, true, PATIENCE).orElseThrow()) {
            workspace.show(new SkillCopy(List.of(), List.of(), Map.of()));
            String output = run(shell, workspace, script + "echo ready > ready && cat ready");
            if (!output.equals("ready")) {
                throw new IOException("A first command said: " + output);
            }
            Listing.Entry made = workspace.list().entries.get(Sandbox.WORK + "/ready");
            if (made == null) {
                throw new IOException(
                        "What a script writes does not reach the working folder. Set skills.shell.directory"
                                + " to a folder that the sandbox shares with the service.");
            }
            workspace.afterFirstScript(made);
            Path python = shell.settings.mounts.stream()
                    .filter(mount -> Files.exists(mount.resolve("pyvenv.cfg")))
                    .findFirst()
                    .orElse(null);
            if (python != null) {
                String program = python.resolve("bin/python").toString();
                String advice = "Make the Python environment " + python + " with a Python that the sandbox has.";
                shell.environment.pythonPath = run(
                        shell,
                        workspace,
                        quote(program) + " -c " + quote(ScriptEnvironment.PYTHON_FOLDERS) + " || { echo "
                                + quote(advice) + "; exit 1; }");
            }
        } finally {
            ShellEngine.logFailure(() -> shell.workspaces.delete(key));
        }
    }

    private static String run(ShellEngine shell, Workspace workspace, String script) throws IOException {
        Execution execution = new Execution(shell.settings, workspace);
        Sandbox.Exit exit = execution.run(script, Duration.ofMinutes(1), () -> false);
        if (exit.code() != 0) {
            throw new IOException(
                    "A first command ended with code " + exit.code() + " and said: " + execution.output());
        }
        return execution.output().strip();
    }
}
