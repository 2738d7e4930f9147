package io.skillregistry.internal.state;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.source.DiskNode;
import io.skillregistry.internal.source.Stamp;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One skills.json, with the last good content that was seen in it. */
final class StateFile {

    private static final int MAX_BYTES = 64 << 20;

    private final Path path;
    private StateDocument good = StateDocument.EMPTY;
    private byte @Nullable [] goodBytes;
    private boolean writtenHere;
    private @Nullable Problem problem;
    private @Nullable Long settledStamp;

    StateFile(Path path) {
        this.path = path;
    }

    Path path() {
        return path;
    }

    StateDocument document() {
        return good;
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    /** Reads it, unless its size and time say that it is as it was. That may lag, so a write never relies on it. */
    void poll() {
        Long stamp = null;
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            stamp = Stamp.isSettled(file) ? Stamp.of(file) : null;
        } catch (IOException ignored) {
            // Reading it says what is wrong.
        }
        if (stamp == null || problem != null || !stamp.equals(settledStamp)) {
            read();
        }
        settledStamp = stamp;
    }

    /** Reads it. If that fails, the last good content stays and {@link #problem()} says why. */
    void read() {
        try {
            byte[] bytes = bytes();
            boolean same = Arrays.equals(bytes, goodBytes);
            StateDocument document = same ? good : bytes.length == 0 ? null : StateDocument.parse(bytes);
            problem = null;
            if (document != null) {
                writtenHere &= same;
                good = document;
                goodBytes = bytes;
            } else if (!good.states().isEmpty()) {
                problem = Problem.of(
                        Problem.Severity.WARNING,
                        path.toUri(),
                        0,
                        "The state file is empty or gone, so its last states are kept, and the next write restores them. To clear them, write {\"skills\": {}} to it.");
            }
        } catch (StateDocument.Damaged e) {
            problem = Problem.of(
                    Problem.Severity.ERROR,
                    path.toUri(),
                    e.line,
                    "The state file is damaged: " + e.getMessage()
                            + ". Correct it by hand or restore it; it is never overwritten.");
        } catch (IOException e) {
            problem = Problem.of(
                    Problem.Severity.ERROR,
                    path.toUri(),
                    0,
                    "The state file cannot be read (" + Text.reason(e) + "). Make it a readable file.");
        }
    }

    private byte[] bytes() throws IOException {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            if (!file.isRegularFile() || file.size() > MAX_BYTES) {
                throw new IOException("it is not a plain file of at most 64 MiB");
            }
            return Files.readAllBytes(path);
        } catch (NoSuchFileException e) {
            return new byte[0];
        } catch (FileSystemException e) {
            if (DiskNode.isUnderAFile(path)) {
                return new byte[0];
            }
            throw e;
        }
    }

    /** Stores one state on top of what the file holds now, and runs {@code before} once that has been read. */
    void write(String name, @Nullable SkillState state, @Nullable String tenant, Runnable before) {
        try {
            DurableFile.locked(path, file -> {
                read();
                if (problem != null && problem.severity() == Problem.Severity.ERROR) {
                    throw new StateStoreException(
                            Text.place(problem.location(), problem.line()) + ": " + problem.message(), null);
                }
                StateDocument next = good.with(name, state).ownedBy(tenant);
                boolean intact = problem == null && next.others().equals(good.others());
                if (!intact || next.states().find(name) != good.states().find(name)) {
                    byte[] bytes = intact
                                    && writtenHere
                                    && goodBytes != null
                                    && state != null
                                    && good.states().find(name) != null
                            ? good.respell(goodBytes, name, state)
                            : next.toBytes();
                    if (bytes.length > MAX_BYTES) {
                        throw new StateStoreException(
                                path
                                        + " would be larger than 64 MiB, and could not be read again, so nothing has changed. Remove entries from it.",
                                null);
                    }
                    DurableFile.replace(file, bytes);
                    goodBytes = bytes;
                    writtenHere = true;
                }
                problem = null;
                before.run();
                good = next;
            });
        } catch (IOException e) {
            throw new StateStoreException(
                    "Cannot write " + path + " (" + Text.reason(e)
                            + "), so nothing has changed. Make the file and its folder writable, or keep the states elsewhere (skills.store).",
                    e);
        }
    }
}
