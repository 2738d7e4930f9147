package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.runtime.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * Talks to the process that runs a sandbox. The script goes to its standard input, where no other user of the machine
 * can read it and no locale can garble it.
 *
 * <p>The script is made to print a NUL first. What comes before that is from the sandbox's own program. It may name
 * paths of this machine, so it is for the operator and not for the model.
 */
final class ScriptProcess {

    private static final long LAST_OUTPUT_MILLIS = 5000;

    private final Process process;
    private final HeadAndTail preamble = new HeadAndTail(2000);
    private final Future<?> pump;
    private volatile boolean started;

    /** Takes a process whose standard error goes to its standard output. */
    ScriptProcess(Process process, Sandbox.Job job) {
        this.process = process;
        this.pump = Host.WORKERS.execute("skill-shell-output", () -> pump(job));
    }

    private void pump(Sandbox.Job job) {
        try (OutputStream in = process.getOutputStream()) {
            in.write(("exec </dev/null 2>&1; printf '\\0'\n" + job.script()).getBytes(UTF_8));
        } catch (IOException ignored) {
            // The sandbox ended before it read the script, and its output says why.
        }
        try (InputStream out = process.getInputStream()) {
            int next;
            while ((next = out.read()) > 0) {
                preamble.write(next);
            }
            started = next == 0;
            out.transferTo(job.output());
        } catch (IOException ignored) {
            // Stopping a process closes its streams.
        }
    }

    /**
     * Returns the exit code once the process has ended and its output is read.
     *
     * @param advice what the operator can do if the script never started
     */
    int exitCode(String advice) throws IOException, InterruptedException {
        int code = process.waitFor();
        try {
            Workers.await(pump, Duration.ofMillis(LAST_OUTPUT_MILLIS));
        } catch (ExecutionException | TimeoutException ignored) {
            // The output so far has to do.
        }
        if (!started) {
            throw new IOException("It ended with code " + code + " and said: "
                    + preamble.text().strip() + "\n" + advice);
        }
        return code;
    }
}
