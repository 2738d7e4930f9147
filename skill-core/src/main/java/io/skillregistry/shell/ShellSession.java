package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.LimitedInput;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Listing.Entry;
import io.skillregistry.shell.Listing.Kind;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import io.skillregistry.shell.Workspaces.Owner;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request's use of a working folder. An agent's turn opens and closes one by itself. Safe for any number of threads:
 * the commands of one folder run one after another.
 */
public final class ShellSession implements AutoCloseable {

    private static final String CANCELLED = "The command was stopped, because its request has ended.";
    private static final String REPLACED =
            "The working folder was lost, so its earlier files are gone. Make them again,"
                    + " and ask the user for those that you cannot make.";

    private final ShellEngine shell;
    private final Owner key;
    private final MadeFiles made;
    private volatile boolean closed;
    private volatile String folderId = "";
    private volatile boolean lost;
    private volatile boolean lossUntold;

    /** The calls under way. The last of them to end after {@link #close} gives the folder up. */
    private int calls;

    ShellSession(ShellEngine shell, @Nullable String tenant, @Nullable String conversation) {
        this.shell = shell;
        this.key = new Owner(
                tenant, conversation, conversation == null ? UUID.randomUUID().toString() : "");
        this.made = new MadeFiles(shell, key);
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
        if (!store(Sandbox.WORK + "/" + String.join("/", steps), content, false)) {
            throw new IllegalArgumentException(Text.quote(path) + " does not fit in the working folder, which holds "
                    + ShellSettings.size(shell.settings.disk) + ". Raise skills.shell.disk.");
        }
    }

    /**
     * Writes a file for a model, as a command could. It counts among the files made. The caller closes the stream.
     *
     * @param path a path as a script would give it, in the working folder or {@code /tmp}
     * @throws IllegalArgumentException if the path is another, leads through a link or names a folder, or if the file does
     *     not fit. The message is for the model.
     */
    public void write(String path, InputStream content) throws IOException {
        if (!store(absolute(path), content, true)) {
            throw new IllegalArgumentException("The file does not fit in the working folder, which holds "
                    + ShellSettings.size(shell.settings.disk) + ". Delete files first.");
        }
    }

    /**
     * Opens a file for a model, by a path as {@link #write} takes it. The caller closes the stream.
     *
     * @throws NoSuchFileException if there is none
     */
    public InputStream read(String path) throws IOException {
        String file = absolute(path);
        return withWorkspace(false, workspace -> {
            Listing listing = workspace.list();
            refuseObstacle(listing, file);
            return workspace.open(
                    Optional.ofNullable(listing.entries.get(file)).orElseThrow(() -> new NoSuchFileException(file)));
        });
    }

    private static String absolute(String path) {
        Deque<String> steps = new ArrayDeque<>();
        String start = path.startsWith("~/") ? Sandbox.TMP + path.substring(1) : path;
        for (String step : (start.startsWith("/") ? start : Sandbox.WORK + "/" + start).split("/", -1)) {
            if (step.equals("..")) {
                steps.pollLast();
            } else if (!step.isEmpty() && !step.equals(".")) {
                steps.addLast(step);
            }
        }
        String file = "/" + String.join("/", steps);
        if (!file.startsWith(Sandbox.WORK + "/") && !file.startsWith(Sandbox.TMP + "/")) {
            throw new IllegalArgumentException(
                    "Give the path of a file in " + Sandbox.WORK + " or " + Sandbox.TMP + ".");
        } else if (file.indexOf('\0') >= 0
                || file.length() > 1000
                || steps.stream().anyMatch(step -> step.getBytes(UTF_8).length > 255)) {
            throw new IllegalArgumentException("Give a shorter path, with no NUL character.");
        }
        return file;
    }

    /** Returns the step of a path that is not a folder, or the path itself if that is not a plain file. */
    private static Optional<String> obstacle(Listing listing, String path) {
        return Stream.iterate(path, step -> !step.isEmpty(), Listing::parent)
                .filter(step -> {
                    Entry entry = listing.entries.get(step);
                    return entry != null && entry.kind() != (step.equals(path) ? Kind.FILE : Kind.FOLDER);
                })
                .findFirst();
    }

    private static void refuseObstacle(Listing listing, String path) {
        obstacle(listing, path).ifPresent(step -> {
            throw new IllegalArgumentException(
                    Text.quote(step) + " is not a " + (step.equals(path) ? "plain file" : "folder")
                            + ", and this tool follows no link. Give a file's own path, or use Bash.");
        });
    }

    /** Returns false, and changes nothing, if there is no room. The content is read before the folder is locked. */
    private boolean store(String path, InputStream content, boolean byModel) throws IOException {
        Path draft = shell.folders.draft();
        IOException tooLarge = new IOException("The file is larger than skills.shell.disk");
        try {
            long size = Files.copy(new LimitedInput(content, shell.settings.disk, () -> tooLarge), draft);
            return withWorkspace(true, workspace -> {
                Listing before = workspace.list();
                if (byModel) {
                    refuseObstacle(before, path);
                }
                Entry replaced = before.entries.get(path);
                long added = Stream.iterate(Listing.parent(path), step -> step.lastIndexOf('/') > 0, Listing::parent)
                        .filter(folder -> !before.entries.containsKey(folder))
                        .count();
                long growth = added * Listing.BLOCK
                        + Math.max(Listing.BLOCK, size)
                        - (replaced == null ? 0 : Math.max(Listing.BLOCK, replaced.size()));
                if (!before.hasRoom(growth, (added + 1) * (Listing.ENTRY_OVERHEAD + path.length()))) {
                    return false;
                }
                workspace.delete(
                        obstacle(before, path).map(before.entries::get).stream().toList());
                workspace.write(path, draft);
                Listing after = workspace.list();
                made.update(workspace, byModel ? before : after, after);
                return true;
            });
        } catch (IOException e) {
            if (e.equals(tooLarge)) {
                return false;
            }
            throw e;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private interface Work<T> {
        T in(Workspace workspace) throws IOException;
    }

    private <T> T withWorkspace(boolean create, Work<T> work) throws IOException {
        enter();
        try (Workspace workspace = noteLoss(shell.workspaces.require(key, create, shell.settings))) {
            return work.in(workspace);
        } finally {
            leave(1);
        }
    }

    /** Notes if the folder is another than the one that this session last saw. */
    private Workspace noteLoss(Workspace workspace) {
        if (!folderId.isEmpty() && !folderId.equals(workspace.id())) {
            lost = true;
            lossUntold = true;
        }
        folderId = workspace.id();
        return workspace;
    }

    /**
     * Runs a command, and tells the listeners. Whatever goes wrong is in the result.
     *
     * @param skills the skills in force, with the one loaded last at the end. Those that the shell does not allow are
     *     left out, and the command does not run if none is left. Their states are the caller's to check.
     */
    public Result run(List<Skill> skills, String command) {
        return run(skills, List.of(), command);
    }

    /**
     * Does the same with more files.
     *
     * @param readable skills that the model may read. Those that lie inside the skills in force are there too.
     */
    public Result run(List<Skill> skills, List<Skill> readable, String command) {
        Call call = new Call(skills.stream().filter(shell::allows).toList(), readable, command);
        Result result;
        try {
            result = call.run();
        } catch (IOException | SkillException e) {
            result = call.notRun(null, Thread.currentThread().isInterrupted() ? CANCELLED : adviceFor(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            result = call.notRun(null, CANCELLED);
        }
        shell.report(result);
        return result;
    }

    /** Logs a failure of this session, and returns what to tell a model. The cause may name this machine's paths. */
    public String adviceFor(Exception failure) {
        Host.LOG.log(System.Logger.Level.WARNING, "The sandbox failed. " + failure.getMessage(), failure);
        if (failure instanceof Workspaces.Unavailable known) {
            return known.advice;
        }
        return "Commands cannot run just now. Go on without them, and tell the user.";
    }

    /** Returns the files that this session made or changed in the working folder, sorted by path. */
    public List<MadeFile> filesMade() {
        return made.all();
    }

    /** Returns what tells the working folder from one that takes its place, or "" if it does not exist here. */
    public String folderId() throws IOException {
        if (folderId.isEmpty()) {
            folderId = shell.workspaces.id(key);
        }
        return folderId;
    }

    /** Returns whether the working folder was replaced while this session used it, as when its pod was evicted. */
    public boolean hasLostFolder() {
        return lost;
    }

    /**
     * Ends the request, and has any command that is still running stopped, without waiting for it. If there is no
     * conversation, the working folder is deleted, except that the files made stay until they are cleaned up.
     */
    @Override
    public void close() {
        closed = true;
        leave(0);
    }

    private synchronized void enter() throws IOException {
        if (closed || shell.isClosed()) {
            throw new IOException("The request has ended.");
        }
        calls++;
        shell.requests.put(made.copies, key);
    }

    private void leave(int endedCalls) {
        synchronized (this) {
            calls -= endedCalls;
            if (calls > 0 || !closed || !shell.requests.containsKey(made.copies)) {
                return;
            }
            // From now on there is always a call, so this happens once.
            calls++;
        }
        if (key.conversation() == null) {
            // The thread of a cancelled request could neither take a lock nor reach the API server.
            boolean interrupted = Thread.interrupted();
            ShellEngine.logFailure(() -> {
                if (!made.areAllCopied() && !shell.isClosed()) {
                    try (Workspace workspace = shell.workspaces.require(key, false, shell.settings)) {
                        made.copy(workspace, file -> true);
                    }
                }
            });
            ShellEngine.logFailure(() -> shell.workspaces.delete(key));
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        shell.requests.remove(made.copies);
    }

    /** One command on its way through the checks, the queue and the sandbox. */
    private final class Call {

        private final List<Skill> skills;
        private final List<Skill> inner;
        private final long start = System.nanoTime();
        private ShellCommand command;

        Call(List<Skill> skills, List<Skill> readable, String text) {
            this.skills = skills;
            this.inner = readable.stream()
                    .filter(other -> skills.stream()
                            .anyMatch(skill -> skill.definition()
                                    .pathTo(other.definition())
                                    .isPresent()))
                    .toList();
            this.command = new ShellCommand(text, Map.of(), key.tenant(), key.conversation());
        }

        Result run() throws IOException, InterruptedException {
            if (skills.isEmpty()) {
                return notRun(null, "No skill that may run commands is loaded. Load one that fits the task first.");
            }
            Map<String, String> digests = new LinkedHashMap<>();
            Stream.concat(inner.stream().filter(other -> !skills.contains(other)), skills.stream())
                    .forEach(skill -> digests.put(skill.fullName(), skill.digest()));
            command = new ShellCommand(
                    command.text(), Collections.unmodifiableMap(digests), key.tenant(), key.conversation());
            Optional<String> refusal = command.text().indexOf('\0') >= 0
                    ? Optional.of("It holds a NUL character.")
                    : shell.refusal(command);
            if (refusal.isPresent()) {
                return notRun(null, "The command was refused. " + refusal.get());
            }
            if (isCancelled()) {
                return notRun(null, CANCELLED);
            }
            enter();
            try {
                return waitAndRun();
            } finally {
                leave(1);
            }
        }

        private Result waitAndRun() throws IOException, InterruptedException {
            Duration patience = shell.settings.timeout.dividedBy(2);
            long deadline = System.nanoTime() + patience.toNanos();
            try (Workspace workspace = shell.workspaces
                    .open(key, true, patience)
                    .map(ShellSession.this::noteLoss)
                    .orElse(null)) {
                if (workspace == null || !shell.slots.acquire(key.tenant(), deadline)) {
                    return notRun(Limit.COMMANDS, shell.settings.advice(Limit.COMMANDS));
                }
                try {
                    return isCancelled() ? notRun(null, CANCELLED) : runIn(workspace);
                } finally {
                    shell.slots.release(key.tenant());
                }
            }
        }

        private Result runIn(Workspace workspace) throws IOException {
            SkillCopy copy = new SkillCopy(skills, inner, command.skills());
            if (!workspace.show(copy)) {
                return notRun(null, "A skill's files changed just as the command was to run. Try it again.");
            }
            Listing before = workspace.list();
            Execution execution = new Execution(shell.settings, workspace);
            Sandbox.Exit exit = execution.run(
                    shell.environment.script(copy, command.text()), shell.settings.timeout, this::isCancelled);

            Limit limit = exit.limit();
            String note = limit != null ? shell.settings.advice(limit) : isCancelled() ? CANCELLED : "";
            // The files have to be put in order even for a thread that was interrupted.
            boolean interrupted = Thread.interrupted();
            try {
                Listing after = workspace.list();
                if (after.isOverLimit() || (limit == Limit.DISK && exit.code() == Execution.KILLED)) {
                    after = before.restore(workspace, after);
                    limit = Limit.DISK;
                    note = shell.settings.advice(limit)
                            + " The files that it made were deleted. If that was not enough,"
                            + " those that it enlarged were cut back to their earlier size.";
                }
                made.update(workspace, before, after);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
            note = lossUntold ? (REPLACED + " " + note).strip() : note;
            lossUntold = false;
            return new Result(command, exit.code(), execution.output(), limit, note, elapsed());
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
