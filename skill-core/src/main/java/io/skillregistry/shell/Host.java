package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.runtime.Workers;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** The machine that the service runs on. No text of a model, a user or a skill is ever run here. */
final class Host {

    static final System.Logger LOG = System.getLogger(SkillShell.class.getName());

    /** The user and group that scripts run as when the service is root. No common system assigns this id. */
    static final String SCRIPT_USER = "65530";

    /** These are platform threads, because bubblewrap ends a sandbox when the thread that started it ends. */
    static final Workers WORKERS = new Workers(null, null);

    record Answer(int exitCode, String output) {}

    private Host() {}

    /** Returns the service's user and group, as in {@code 1000:1000}. */
    static String user() {
        // Java 17 has no call that gives the ids of a user who is not in /etc/passwd.
        try (Scratch own = new Scratch()) {
            return Files.getAttribute(own.folder(), "unix:uid") + ":" + Files.getAttribute(own.folder(), "unix:gid");
        } catch (IOException e) {
            throw new IllegalStateException("Scripts need a temporary folder. Make java.io.tmpdir writable.", e);
        }
    }

    static boolean isRoot() {
        return user().startsWith("0:");
    }

    static Optional<Path> find(String program) {
        return Stream.of(Objects.toString(System.getenv("PATH"), "/usr/bin").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program))
                .filter(file -> file.isAbsolute() && Files.isExecutable(file))
                .findFirst();
    }

    /** Runs one of the system's programs to its end, with its messages in English. */
    static Answer ask(Duration timeout, List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        try {
            return Workers.await(
                    WORKERS.submit("skill-shell-output", () -> {
                        HeadAndTail output = new HeadAndTail(32_000);
                        process.getInputStream().transferTo(output);
                        return new Answer(process.waitFor(), output.text().strip());
                    }),
                    timeout);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(command.get(0) + " did not answer within " + timeout.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            throw interrupted(command.get(0));
        } finally {
            process.destroyForcibly();
        }
    }

    /** Sets rights whatever the umask is. A script may run as another user, and the folders above keep others out. */
    static Path permit(Path path, String rights) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(rights));
    }

    /** Writes an /etc/hosts for a job, so that a script can reach a server of its own by name. It names no other machine. */
    static Path hostsFile(Sandbox.Job job) throws IOException {
        return permit(
                Files.writeString(job.tmp().resolveSibling("hosts"), "127.0.0.1 localhost sandbox\n"), "rw-r--r--");
    }

    /** Keeps the thread interrupted, and returns what to throw in place of an {@link InterruptedException}. */
    static InterruptedIOException interrupted(String waitedFor) {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("The wait for " + waitedFor + " was interrupted");
    }
}
