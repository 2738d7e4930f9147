package io.skillregistry.shell;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import io.skillregistry.shell.WorkingFolder.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One request's use of a working folder. An agent's turn opens and closes one by itself. Safe for any number of threads:
 * the commands of one folder run one after another.
 */
public final class ShellSession implements AutoCloseable {

    private static final String CANCELLED = "The command was stopped, because its request has ended.";

    private final ShellEngine shell;
    private final @Nullable String tenant;
    private final @Nullable String conversation;
    private final Object key;
    private final Map<Path, MadeFile> made = new ConcurrentSkipListMap<>();
    private volatile boolean closed;
    private @Nullable WorkingFolder folder;
    private int calls;

    ShellSession(ShellEngine shell, @Nullable String tenant, @Nullable String conversation) {
        this.shell = shell;
        this.tenant = tenant;
        this.conversation = conversation;
        this.key = ShellEngine.key(tenant, conversation == null ? new Object() : conversation);
    }

    /**
     * Puts a file in the working folder, in place of any with its name. The caller closes the stream.
     *
     * @param path a file name, or a {@code /}-separated path from the working folder
     * @throws IllegalArgumentException if the path leaves the folder, or the file does not fit the limit on disk
     */
    public void put(String path, InputStream content) throws IOException {
        List<String> steps = FileNames.split(path)
                .filter(split -> !split.isEmpty())
                .orElseThrow(() -> new IllegalArgumentException(
                        Text.quote(path) + " is not in the working folder. Give a file name, with no '..'."));
        try {
            if (!enter().put(steps, content)) {
                throw new IllegalArgumentException(
                        Text.quote(path) + " does not fit in the working folder, which holds "
                                + ShellSettings.size(shell.settings.disk()) + ". Raise skills.shell.disk.");
            }
        } finally {
            leave();
        }
    }

    /**
     * Runs a command, and tells the listeners. Whatever goes wrong is in the result.
     *
     * @param skills the skills in force, with the one loaded last at the end. Those that the shell does not allow are
     *     left out, and the command does not run if none is left. Their states are the caller's to check.
     */
    public Result run(List<Skill> skills, String command) {
        Call call = new Call(skills.stream().filter(shell::allows).toList(), command);
        Result result;
        try {
            result = call.run();
        } catch (IOException | SkillException e) {
            // The reason may name paths of this machine, so only the log gets it.
            Host.LOG.log(System.Logger.Level.WARNING, "A command could not run. " + e.getMessage(), e);
            result = call.notRun(null, "Commands cannot run just now. Go on without them, and tell the user.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            result = call.notRun(null, CANCELLED);
        }
        shell.report(result);
        return result;
    }

    /** Returns the files that this session's commands made or changed in the working folder, sorted by path. */
    public List<MadeFile> filesMade() {
        return List.copyOf(made.values());
    }

    /**
     * Ends the request, and has any command that is still running stopped, without waiting for it. If there is no
     * conversation, the working folder is deleted, except that the files made stay until they are cleaned up.
     */
    @Override
    public void close() {
        synchronized (this) {
            calls++;
            closed = true;
        }
        leave();
    }

    private synchronized WorkingFolder enter() throws IOException {
        calls++;
        if (closed) {
            throw new IOException("The request has ended.");
        }
        folder = shell.folders.use(key, folder == null);
        return folder;
    }

    /** The last call to end after the session was closed gives the folder up. */
    private void leave() {
        WorkingFolder ended;
        synchronized (this) {
            ended = --calls == 0 && closed ? folder : null;
            folder = ended == null ? folder : null;
        }
        if (ended != null) {
            if (conversation == null && made.isEmpty()) {
                shell.folders.delete(key);
            } else if (conversation == null) {
                WorkingFolders.keepOnly(ended, made.keySet());
            }
            shell.folders.leave(key);
        }
    }

    private record Made(WorkingFolder folder, Path file, long size) implements MadeFile {

        @Override
        public String path() {
            return file.toString();
        }

        @Override
        public InputStream open() throws IOException {
            return folder.open(file);
        }

        @Override
        public String toString() {
            return file + " (" + size + " bytes)";
        }
    }

    /** One command on its way through the checks, the queue and the sandbox. */
    private final class Call {

        private final List<Skill> skills;
        private final long start = System.nanoTime();
        private ShellCommand command;

        Call(List<Skill> skills, String text) {
            this.skills = skills;
            this.command = new ShellCommand(text, Map.of(), tenant, conversation);
        }

        Result run() throws IOException, InterruptedException {
            if (skills.isEmpty()) {
                return notRun(null, "No skill that may run commands is loaded. Load one that fits the task first.");
            }
            Map<String, String> digests = new LinkedHashMap<>();
            skills.forEach(skill -> digests.put(skill.fullName(), skill.digest()));
            command = new ShellCommand(command.text(), Collections.unmodifiableMap(digests), tenant, conversation);
            Optional<String> refusal = command.text().indexOf('\0') >= 0
                    ? Optional.of("It holds a NUL character.")
                    : shell.refusal(command);
            if (refusal.isPresent()) {
                return notRun(null, "The command was refused. " + refusal.get());
            }
            if (isCancelled()) {
                return notRun(null, CANCELLED);
            }
            try {
                return runInTurn(enter());
            } finally {
                leave();
            }
        }

        private Result runInTurn(WorkingFolder place) throws IOException, InterruptedException {
            long deadline = System.nanoTime() + shell.settings.timeout().toNanos() / 2;
            if (!place.lock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                return notRun(Limit.COMMANDS, shell.settings.advice(Limit.COMMANDS));
            }
            try {
                if (!shell.running.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                    return notRun(Limit.COMMANDS, shell.settings.advice(Limit.COMMANDS));
                }
                try {
                    return isCancelled() ? notRun(null, CANCELLED) : runIn(place);
                } finally {
                    shell.running.release();
                }
            } finally {
                place.lock.unlock();
            }
        }

        private Result runIn(WorkingFolder place) throws IOException {
            place.create();
            if (!place.skills.update(skills, command.skills())) {
                return notRun(null, "A skill's files changed just as the command was to run. Try it again.");
            }
            Map<Path, Entry> before = place.list().orElse(Map.of());
            Execution execution = new Execution(shell.settings, place);
            Sandbox.Exit exit = execution.run(
                    shell.sandbox, shell.script(skills, command.text()), shell.settings.timeout(), this::isCancelled);

            Limit limit = exit.limit();
            String note = limit != null ? shell.settings.advice(limit) : isCancelled() ? CANCELLED : "";
            Map<Path, Entry> after = place.list().orElse(null);
            if (after == null || (limit == Limit.DISK && exit.code() == Execution.KILLED)) {
                place.deleteGrowthSince(before);
                after = place.list().orElse(Map.of());
                limit = Limit.DISK;
                note = shell.settings.advice(limit) + " The files that it made or enlarged were deleted.";
            }
            noteFilesMade(place, before, after);
            return new Result(command, exit.code(), execution.output(), limit, note, elapsed());
        }

        private void noteFilesMade(WorkingFolder place, Map<Path, Entry> before, Map<Path, Entry> after) {
            made.keySet()
                    .removeIf(path -> !Objects.equals(before.get(path), after.get(path)) || !after.containsKey(path));
            after.forEach((path, entry) -> {
                if (entry.isFile() && path.startsWith(place.work) && !entry.equals(before.get(path))) {
                    made.put(path, new Made(place, place.work.relativize(path), entry.size()));
                }
            });
        }

        private boolean isCancelled() {
            return closed || shell.isClosed() || Thread.currentThread().isInterrupted();
        }

        Result notRun(@Nullable Limit limit, String note) {
            return new Result(command, Result.NOT_RUN, "", limit, note, elapsed());
        }

        private Duration elapsed() {
            return Duration.ofNanos(System.nanoTime() - start);
        }
    }
}
