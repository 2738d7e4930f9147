package io.skillregistry.shell;

import io.skillregistry.shell.Sandbox.Exit;
import io.skillregistry.shell.ShellCommand.Limit;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs one script in any sandbox, and stops it when it takes too long, writes too much or is cancelled. */
final class Execution {

    /** The exit code that a shell reports for a process that was killed. */
    static final int KILLED = 137;

    private static final int FILE_TOO_LARGE = 153;
    private static final long WATCH_MILLIS = 100;
    private static final Duration STOP_TIME = Duration.ofSeconds(45);

    /** The kernel enforces some limits by refusing a call. Only the program's last message then tells which one it met. */
    private static final Map<Limit, Pattern> ERROR_MESSAGES = Map.of(
            Limit.MEMORY, Pattern.compile("(?i)MemoryError|cannot allocate|out of memory|memory exhausted|bad_alloc"),
            Limit.PROCESSES,
                    Pattern.compile(
                            "(?i)(can't|cannot) fork|fork: (retry: )?Resource temp|can't start new thread|BlockingIOError: \\[Errno 11]"),
            Limit.DISK, Pattern.compile("File too large|File size limit exceeded"));

    private final Workspace workspace;
    private final HeadAndTail output;

    Execution(ShellSettings settings, Workspace workspace) {
        this.workspace = workspace;
        this.output = new HeadAndTail(settings.output);
    }

    String output() {
        return output.text();
    }

    /** Returns when the script is gone. An interrupt cancels it too, and stays set.  */
    Exit run(String script, Duration timeout, BooleanSupplier cancelled) throws IOException {

        CompletableFuture<Exit> exit = new CompletableFuture<>();
        AtomicBoolean begun = new AtomicBoolean();
        Future<?> runner = Host.WORKERS.execute("skill-shell-command", () -> {
            try {
                if (!begun.getAndSet(true)) {
                    exit.complete(workspace.run(script, output));
                }
            } catch (Throwable e) {
                exit.completeExceptionally(e);
            }
        });
        try {
            return watch(exit, timeout, cancelled);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Exit(KILLED, null);
        } finally {
            // A script that has not begun by now never does.
            if (begun.getAndSet(true) && !exit.isDone()) {
                stop(runner, exit);
            }
        }
    }

    private void stop(Future<?> runner, CompletableFuture<Exit> exit) throws IOException {
        runner.cancel(true);
        // This waits even on a thread that has been interrupted.
        boolean stopped = exit.handle((result, failure) -> true)
                .completeOnTimeout(false, STOP_TIME.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (!stopped) {
            workspace.abandon();
            throw new IOException("The sandbox did not stop a script, which may still be running");
        }
    }

    private Exit watch(CompletableFuture<Exit> exit, Duration timeout, BooleanSupplier cancelled)
            throws ExecutionException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            try {
                Exit ended = exit.get(WATCH_MILLIS, TimeUnit.MILLISECONDS);
                return ended.limit() != null ? ended : new Exit(ended.code(), limitMet(ended.code()));
            } catch (TimeoutException stillRunning) {
                if (cancelled.getAsBoolean()) {
                    return new Exit(KILLED, null);
                } else if (System.nanoTime() - deadline >= 0) {
                    return new Exit(KILLED, Limit.TIME);
                } else if (workspace.isFull()) {
                    return new Exit(KILLED, Limit.DISK);
                }
            }
        }
    }

    private @Nullable Limit limitMet(int code) {
        if (code == FILE_TOO_LARGE) {
            return Limit.DISK;
        }
        String text = code == 0 ? "" : output.text();
        String last = text.substring(Math.max(0, text.length() - 500));
        for (Limit limit : Limit.values()) {
            Pattern words = ERROR_MESSAGES.get(limit);
            if (words != null && words.matcher(last).find()) {
                return limit;
            }
        }
        return output.isCut() ? Limit.OUTPUT : null;
    }
}
