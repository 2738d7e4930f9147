package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Workspaces.Unavailable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A shell in a pod, on one exec. An exec costs far more than a line through one that is open, so all the steps of a command
 * share it. Steps and their output are bytes, here one to a character, because a file's name need not be valid text.
 *
 * <p>The shell reports by <i>signals</i>: lines that start with a random marker, which no script can know. They are taken out
 * of both streams. Those of a step are on the standard output, in order with its data.
 */
final class PodShell implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String ENDED = "ended";

    private final String marker = "\2" + UUID.randomUUID();
    private final BlockingQueue<String> signals = new LinkedBlockingQueue<>();
    private final HeadAndTail errors = new HeadAndTail(2000);
    private final Pods pods;
    private final Pod pod;
    private final ExecWatch exec;

    /** Takes the standard output of the steps. */
    volatile OutputStream sink = OutputStream.nullOutputStream();

    private volatile long lastHeard;
    private volatile @Nullable IOException sinkFailure;

    /** Takes the time after which the pod ends the shell by itself, in case this replica is cut off. */
    PodShell(Pods pods, Pod pod, Duration lifetime) {
        this.pods = pods;
        this.pod = pod;
        this.exec = pods.api
                .resource(pod)
                .inContainer(PodTemplate.FILES)
                .redirectingInput(1 << 15)
                .writingOutput(new Splitter(true))
                .writingError(new Splitter(false))
                .exec("timeout", "-s", "KILL", Long.toString(lifetime.toSeconds()), "/bin/sh");
        var unused = exec.exitCode().whenComplete((code, e) -> signals.add(ENDED));
    }

    /** Returns a word for a step that gives a text in UTF-8. */
    static String word(String text) {
        return ScriptEnvironment.quote(new String(text.getBytes(UTF_8), ISO_8859_1));
    }

    /** Returns a command that sends a signal while a script runs. On the standard error, its output cannot tear it. */
    String signal(String words) {
        return print(words) + " >&2";
    }

    private String print(String words) {
        return "printf '%s' \"" + marker + words + "\n\"";
    }

    /** Runs a step that must succeed, and returns its output. */
    String ask(String step) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        sink = output;
        run(step);
        return output.toString(ISO_8859_1);
    }

    /** Runs a step that must succeed, and waits for it and for all output before it. */
    void run(String step) throws IOException {
        send(step + "\n" + print("done $?"));
        awaitDone();
    }

    /**
     * Copies a file to the pod. Its bytes follow only once the shell has read its line, since it would read ahead into them.
     * If they cannot be stored the shell exits, or it would run the rest of them as commands.
     */
    void upload(Path file, String target) throws IOException {
        // Both signals take one stream. Kubernetes keeps no order between the two, so an empty file could be done
        // first.
        send("{ " + print("ready") + "; head -c " + Files.size(file) + " > " + target + " || exit; " + print("done 0")
                + "; }");
        await("ready");
        try (InputStream content = Files.newInputStream(file)) {
            send(content);
        }
        awaitDone();
    }

    /** Starts a step, and does not wait for it. */
    void send(String step) throws IOException {
        send(new ByteArrayInputStream((step + "\n").getBytes(ISO_8859_1)));
    }

    private void send(InputStream bytes) throws IOException {
        try {
            bytes.transferTo(exec.getInput());
            exec.getInput().flush();
        } catch (KubernetesClientException e) {
            throw failure(Text.reason(e));
        }
    }

    private void awaitDone() throws IOException {
        String done = await("done");
        IOException unwritten = sinkFailure;
        if (unwritten != null) {
            throw unwritten;
        } else if (!done.equals("done 0")) {
            throw failure("A step failed. The image needs the tools that BusyBox has");
        }
    }

    private String await(String word) throws IOException {
        lastHeard = System.nanoTime();
        try {
            while (System.nanoTime() - lastHeard < PATIENCE.toNanos()) {
                String signal = poll(Duration.ofSeconds(1));
                if (signal.startsWith(word)) {
                    return signal;
                }
            }
        } catch (InterruptedException e) {
            exec.close();
            throw Host.interrupted("the pod");
        }
        exec.close();
        throw failure("No answer came within " + PATIENCE.toSeconds() + " s");
    }

    /** Returns the next signal, or "" if none comes in time. */
    String poll(Duration time) throws IOException, InterruptedException {
        String signal = signals.poll(time.toNanos(), TimeUnit.NANOSECONDS);
        if (ENDED.equals(signal)) {
            signals.add(ENDED);
            throw failure("The connection ended with "
                    + exec.exitCode()
                            .handle((code, e) -> e == null ? "code " + code : e.toString())
                            .join());
        }
        return signal == null ? "" : signal;
    }

    /** Returns the failure of a step, unless the loss of the pod explains it. */
    private IOException failure(String what) throws IOException {
        pods.checkAlive(pod);
        return new Unavailable(
                Pods.UNREACHABLE,
                "In the pod " + pod.getMetadata().getName() + ": " + what + ". " + errors.text(),
                null);
    }

    /** Notes the use for the pod's idle timer. The shell also ends when its input does, and its lock goes with it. */
    @Override
    public void close() {
        try (exec) {
            if (!exec.exitCode().isDone()) {
                send("echo > /.control/used; exit");
            }
        } catch (IOException ignored) {
            // The connection has just ended.
        }
    }

    /** Takes the signals out of one of the two streams. */
    private final class Splitter extends OutputStream {

        private final boolean isData;
        private String held = "";

        Splitter(boolean isData) {
            this.isData = isData;
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            lastHeard = System.nanoTime();
            String text = held + new String(bytes, offset, length, ISO_8859_1);
            for (int start, end; (start = text.indexOf(marker)) >= 0 && (end = text.indexOf('\n', start)) >= 0; ) {
                pass(text.substring(0, start));
                signals.add(text.substring(start + marker.length(), end));
                text = text.substring(end + 1);
            }
            // The end may be the start of a signal.
            int last = text.lastIndexOf(marker.charAt(0));
            boolean partial =
                    last >= 0 && text.regionMatches(last, marker, 0, Math.min(marker.length(), text.length() - last));
            held = partial ? text.substring(last) : "";
            pass(partial ? text.substring(0, last) : text);
        }

        private void pass(String text) {
            try {
                (isData ? sink : errors).write(text.getBytes(ISO_8859_1));
            } catch (IOException e) {
                // The client would only log it.
                sinkFailure = e;
            }
        }
    }
}
