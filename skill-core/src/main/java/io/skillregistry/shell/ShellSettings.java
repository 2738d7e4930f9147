package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.shell.ShellCommand.Limit;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@link SkillShell.Builder} collects, with the defaults. A shell has a copy that never changes. Sizes are in bytes. */
final class ShellSettings implements Cloneable {

    static final long MB = 1 << 20;

    List<NamePattern> skills = List.of();
    List<NamePattern> tenantSkills = List.of();
    List<ShellListener> listeners = List.of();

    @Nullable
    Sandbox sandbox;

    @Nullable
    KubernetesSandbox cluster;

    Duration timeout = Duration.ofSeconds(60);
    boolean network;
    List<Path> mounts = List.of();
    Map<String, String> environment = Map.of();
    long imageSize = 3 * MB;
    long memory = 1024 * MB;
    int processes = 128;
    long disk = 256 * MB;
    int output = 30_000;
    int commands = 4;
    Path directory = Scratch.temporaryFolder();
    Duration maxAge = Duration.ofHours(24);
    long totalDisk = 4096 * MB;
    Clock clock = Clock.systemUTC();

    ShellSettings copy() {
        try {
            return (ShellSettings) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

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
        return bytes % MB == 0 ? bytes / MB + " MB" : bytes + " bytes";
    }
}
