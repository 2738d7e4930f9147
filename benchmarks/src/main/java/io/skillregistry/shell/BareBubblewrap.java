package io.skillregistry.shell;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/** The floor of the benchmark of scripts. It is in the library's package so that its mounts are the very same. */
@NullMarked
public final class BareBubblewrap {

    private BareBubblewrap() {}

    /** Returns the command that runs {@code true} with a job's mounts, and with no shell and no limit. */
    public static List<String> command(Sandbox.Job job) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(Host.find("bwrap").orElseThrow().toString(), "--unshare-all", "--clearenv"));
        command.addAll(new BubblewrapMounts().arguments(job));
        command.add("/bin/true");
        return command;
    }
}
