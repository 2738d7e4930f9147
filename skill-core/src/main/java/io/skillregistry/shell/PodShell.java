package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A shell in a pod, on one exec. An exec costs far more than a line through one that is open, so all the steps of a command
 * share it. A step's data comes back on the standard output. Between two marks, which no script can know, come signals.
 */
final class PodShell implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String ENDED = "ended";

    private final String mark = "\2" + UUID.randomUUID();
    private final BlockingQueue<String> signals = new LinkedBlockingQueue<>();
    private final HeadAndTail errors = new HeadAndTail(2000);
    private final ExecWatch exec;
    private volatile OutputStream sink = OutputStream.nullOutputStream();
    private volatile long lastHeard;
    private volatile @Nullable IOException failure;

    /** Takes the time after which the pod ends the shell by itself, in case this replica is cut off. */
    PodShell(PodResource pod, Duration lifetime) {
        this.exec = pod.inContainer(PodTemplate.FILES)
                .redirectingInput(1 << 15)
                .writingOutput(new Splitter(true))
                .writingError(new Splitter(false))
                .exec("timeout", "-s", "KILL", Long.toString(lifetime.toSeconds()), "/bin/sh");
        var unused = exec.exitCode().whenComplete((code, e) -> signals.add(ENDED));
    }

    /** Returns a command that sends a signal. On the standard error, it cannot be torn by a script's output. */
    String signal(String words) {
        return "printf '%s' \"" + mark + words + "\n\" >&2";
    }

    /** Runs a step that must succeed, and returns its output with one character for each byte. */
    String ask(String step) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        require(step, output);
        return output.toString(ISO_8859_1);
    }

    void require(String step, OutputStream output) throws IOException {
        sink = output;
        finish(step);
    }

    /** Sends a step whose output goes on coming, until {@link #finish}. */
    void begin(String step, OutputStream output) throws IOException {
        sink = output;
        send(step);
    }

    /** Runs a step, and waits for it and for all output before it. */
    void finish(String step) throws IOException {
        send(step + "\nprintf '%s' \"" + mark + "done $?\n\"");
        awaitDone();
    }

    /** Feeds a command. The bytes follow only once the shell has read its line, since it would read ahead into them. */
    void upload(String path, long size, InputStream content) throws IOException {
        send("{ " + signal("ready") + "; head -c " + size + " > " + path + "; printf '%s' \"" + mark
                + "done $?\n\"; }");
        await("ready");
        try {
            content.transferTo(exec.getInput());
            exec.getInput().flush();
        } catch (KubernetesClientException e) {
            throw new IOException(e.getMessage(), e);
        }
        awaitDone();
    }

    void send(String step) throws IOException {
        try {
            exec.getInput().write((step + "\n").getBytes(UTF_8));
            exec.getInput().flush();
        } catch (KubernetesClientException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void awaitDone() throws IOException {
        String done = await("done");
        IOException unwritten = failure;
        if (unwritten != null) {
            throw unwritten;
        } else if (!done.equals("done 0")) {
            throw new IOException(
                    "A step in the pod failed. Its image needs the tools that BusyBox has. " + errors.text());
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
            close();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for the pod was interrupted");
        }
        close();
        throw new IOException("The pod did not answer within " + PATIENCE.toSeconds() + " s. " + errors.text());
    }

    /** Returns the next signal, or "" if none comes in time. */
    String poll(Duration time) throws IOException, InterruptedException {
        String signal = signals.poll(time.toNanos(), TimeUnit.NANOSECONDS);
        if (ENDED.equals(signal)) {
            signals.add(ENDED);
            String why = exec.exitCode()
                    .handle((code, e) -> e == null ? "code " + code : e.toString())
                    .join();
            throw new IOException("The connection to the pod ended with " + why + ". " + errors.text());
        }
        return signal == null ? "" : signal;
    }

    /** The shell ends when its input does. */
    @Override
    public void close() {
        exec.close();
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
            for (int start, end; (start = text.indexOf(mark)) >= 0 && (end = text.indexOf('\n', start)) >= 0; ) {
                pass(text.substring(0, start));
                signals.add(text.substring(start + mark.length(), end));
                text = text.substring(end + 1);
            }
            // The end may be the start of a signal.
            int last = text.lastIndexOf(mark.charAt(0));
            boolean partial =
                    last >= 0 && text.regionMatches(last, mark, 0, Math.min(mark.length(), text.length() - last));
            held = partial ? text.substring(last) : "";
            pass(partial ? text.substring(0, last) : text);
        }

        private void pass(String text) {
            try {
                (isData ? sink : errors).write(text.getBytes(ISO_8859_1));
            } catch (IOException e) {
                failure = e;
            }
        }
    }
}
