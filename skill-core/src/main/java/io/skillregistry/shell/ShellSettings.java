package io.skillregistry.shell;

import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.shell.ShellCommand.Limit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What {@link SkillShell.Builder} collected. Sizes are in bytes. */
record ShellSettings(
        List<NamePattern> skills,
        List<NamePattern> tenantSkills,
        List<ShellListener> listeners,
        Duration timeout,
        boolean network,
        List<Path> mounts,
        Map<String, String> environment,
        long memory,
        int processes,
        long disk,
        int output,
        long imageSize,
        int commands,
        Path directory,
        Duration maxAge,
        long totalDisk) {

    /** Tells the model which limit a command met, and how to go on. */
    String advice(Limit limit) {
        return switch (limit) {
            case TIME ->
                "The command was stopped at the time limit of " + timeout.toMillis() / 1000.0
                        + " s. Do the work in smaller steps.";
            case MEMORY ->
                "The command seems to have met the memory limit of " + size(memory) + ". Work on less data at a time.";
            case PROCESSES ->
                "The command met the limit of " + processes + " processes and threads. Run fewer at once.";
            case DISK ->
                "The command met the disk limit of " + size(disk) + " for " + Sandbox.WORK + " and " + Sandbox.TMP
                        + " together, or made too many files. Write less, or delete files first.";
            case OUTPUT ->
                "The output is over the limit of " + size(output)
                        + ", so its middle is left out. Send it to a file, and read the parts that you need.";
            case COMMANDS -> "The command did not run, because the limit on commands at once is reached. Try it again.";
        };
    }

    static String size(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MB" : bytes + " bytes";
    }
}
