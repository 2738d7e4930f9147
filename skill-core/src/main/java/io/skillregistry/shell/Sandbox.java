package io.skillregistry.shell;

import io.skillregistry.shell.ShellCommand.Limit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one script apart from the service. An implementation isolates the script and limits its memory and processes.
 * The {@link SkillShell} does the rest: it keeps the time, measures the folders and cuts the output.
 *
 * <p>A remote implementation uploads the job's three folders, runs the script, and copies the changes to the two
 * writable ones back. Several jobs may run at once, but never two with the same folders.
 */
public interface Sandbox {

    /** Where a script finds {@link Job#skills()}, read-only. */
    String SKILLS = "/skills";

    /** Where a script finds {@link Job#work()}. It starts there. */
    String WORK = "/workdir";

    /** Where a script puts the results that the user is to get. */
    String OUTPUTS = WORK + "/outputs";

    /** Where a script finds {@link Job#tmp()}. */
    String TMP = "/tmp";

    /**
     * One script, with all that it may reach. It must see nothing else of the service, not even its environment.
     *
     * @param script text for Bash, or for {@code sh} where there is no Bash. It gets no input.
     * @param skills a copy of the skills in force, which holds no links
     * @param work the working folder, whose path is the same for all of a conversation's jobs. It may hold links that
     *     an earlier script made, so never follow one.
     * @param tmp the folder for temporary files, of which the same is true
     * @param mounts the operator's folders, each to be shown read-only at its own path
     * @param memory the most bytes of memory
     * @param processes the most processes and threads
     * @param fileSize the most bytes in one file
     * @param output takes what the script writes to its standard output and error, as it comes
     */
    record Job(
            String script,
            Path skills,
            Path work,
            Path tmp,
            List<Path> mounts,
            boolean network,
            long memory,
            int processes,
            long fileSize,
            OutputStream output) {}

    /**
     * How a script ended.
     *
     * @param limit the limit for which the sandbox stopped it, or null
     */
    record Exit(int code, @Nullable Limit limit) {}

    /**
     * Runs a script. However this method ends, none of the script's processes may be left.
     *
     * @throws IOException if the script could not be run. The message is for the operator, and says what to do.
     * @throws InterruptedException if the thread is interrupted, which is how a script is stopped
     */
    Exit run(Job job) throws IOException, InterruptedException;

    /**
     * Returns a sandbox that runs the system's own programs under {@code bwrap}, 0.8 or later, on Linux.
     *
     * @throws IllegalStateException if {@code bwrap} is not on the {@code PATH}
     */
    static Sandbox bubblewrap() {
        return bubblewrap(List.of());
    }

    /**
     * Does the same for a service with files among the system's, as in {@code /usr/share/app}. Its working and home
     * folders and its class path are hidden in any case.
     *
     * @param service more of its files and folders, which no script is to see
     */
    static Sandbox bubblewrap(Collection<Path> service) {
        return new BubblewrapSandbox(service);
    }

    /**
     * Returns a sandbox that runs each script in a new container.
     *
     * @param image an image that the engine already has, with {@code /bin/sh} and {@code cat}
     * @param engine the engine's command with any options of its own, or nothing to try {@code docker} and then {@code
     *     podman}
     * @param options more options for the engine's {@code run}
     * @throws IllegalStateException if no engine answers
     */
    static Sandbox container(String image, List<String> engine, List<String> options) {
        return new ContainerSandbox(image, engine, options);
    }
}
