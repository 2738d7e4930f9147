package io.skillregistry.shell;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command that a model asked for.
 *
 * @param text the command as the model wrote it, which may hold a user's text
 * @param skills the digest of each skill that the command can read, by full name, with the one loaded last at the end
 * @param tenant the tenant's id, or null
 * @param conversation the conversation's id, or null
 */
public record ShellCommand(
        String text,
        Map<String, String> skills,
        @Nullable String tenant,
        @Nullable String conversation) {

    /** A limit that a command can meet. */
    public enum Limit {
        TIME,
        MEMORY,
        PROCESSES,
        DISK,
        /** The command ran on, and the middle of its output was left out. */
        OUTPUT,
        /** The command did not run, because too many others were running. */
        COMMANDS
    }

    /**
     * What came of a command.
     *
     * @param exitCode 137 if the command was stopped, and {@link #NOT_RUN} if it was refused or could not run
     * @param output its standard output and error together, without the middle if they were too long
     * @param limit the limit that it met, or null
     * @param note what the model is told beside the output, such as why the command was refused; else {@code ""}
     */
    public record Result(
            ShellCommand command,
            int exitCode,
            String output,
            @Nullable Limit limit,
            String note,
            Duration duration) {

        /** The exit code of a command that did not run. */
        public static final int NOT_RUN = -1;
    }
}
