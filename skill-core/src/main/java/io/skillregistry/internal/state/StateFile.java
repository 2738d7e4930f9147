package io.skillregistry.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore.Copy;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Stamp;
import io.skillregistry.internal.state.StateDocument.Damaged;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One skills.json, with the last good content that was seen in it. */
final class StateFile {

    private static final long MAX_BYTES = 64 << 20;

    /** A file of short names takes up to this many times its size in memory while it is read and written. */
    private static final int HEAP_PER_BYTE = 16;

    private static final class TooLarge extends Exception {
        TooLarge(String excess) {
            super(excess);
        }
    }

    final Path path;
    private @Nullable StateScope scope;
    private StateDocument good = StateDocument.EMPTY;
    private byte @Nullable [] goodBytes;
    private @Nullable Problem problem;
    private @Nullable Long settledStamp;
    private boolean neverRead = true;

    /** The scope is null for a tenant's file that was found in the folder, until its content names the tenant. */
    StateFile(Path path, @Nullable StateScope scope) {
        this.path = path;
        this.scope = scope;
    }

    /** Returns the name of a tenant's file. The hash tells ids apart on any file system. The part before it is for people. */
    static String nameFor(String tenant) {
        return "t-" + Text.cut(tenant.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-"), 40) + "-"
                + ContentDigest.sha256(tenant.getBytes(UTF_8)).substring(0, 32) + ".json";
    }

    boolean isUnowned() {
        return scope == null;
    }

    /** Reads the file unless its size and time are as they were. Those can lag, so a write never relies on them. */
    void readIfChanged(Copy copy) {
        Long stamp = null;
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            stamp = Stamp.isSettled(file) ? Stamp.of(file) : null;
        } catch (IOException ignored) {
            // Reading the file will say what is wrong.
        }
        boolean unchanged = stamp != null && problem == null && stamp.equals(settledStamp);
        settledStamp = stamp;
        if (!unchanged) {
            load();
        }
        report(copy);
    }

    void read(Copy copy) {
        load();
        report(copy);
    }

    /** Reads the file. If that fails, it keeps the last good states and notes the problem. */
    private void load() {
        try {
            byte[] bytes = bytes();
            StateDocument document =
                    Arrays.equals(bytes, goodBytes) ? good : bytes.length == 0 ? null : StateDocument.parse(bytes);
            problem = null;
            if (document != null) {
                checkTenant(document);
                good = document;
                goodBytes = bytes;
            } else if (neverRead && Files.isRegularFile(path)) {
                problem = error(
                        0,
                        "The state file is empty, so the skills that it turned off would come back on. Restore it, or delete it to start with no states.");
                return;
            } else if (!good.states().isEmpty()) {
                problem = Problem.of(
                        Problem.Severity.WARNING,
                        path.toUri(),
                        0,
                        "The state file is empty or gone, so its last states are kept, and the next write restores them. To clear them, write {\"skills\": {}} to it.");
            }
            neverRead = false;
        } catch (Damaged e) {
            problem = error(
                    e.line,
                    "The state file is damaged: " + e.getMessage()
                            + ". Correct it by hand or restore it; it is never overwritten.");
        } catch (TooLarge e) {
            problem = error(0, "The state file is " + e.getMessage());
        } catch (IOException e) {
            problem = error(0, "The state file cannot be read (" + Text.reason(e) + "). Make it a readable file.");
        }
    }

    private Problem error(int line, String message) {
        return Problem.of(Problem.Severity.ERROR, path.toUri(), line, message);
    }

    /** Tells the copy the last good states, and the problem if there is one. */
    void report(Copy copy) {
        if (scope != null) {
            copy.replace(scope, good.states());
            if (problem != null) {
                copy.report(scope, problem);
            }
        } else if (problem != null) {
            // Its name tells whose it is, whatever its content.
            copy.reportUnknownTenant(
                    owner -> owner.tenantId()
                            .filter(id -> path.endsWith(nameFor(id)))
                            .isPresent(),
                    problem);
        }
    }

    /** Learns whose file this is, and refuses states that may be another tenant's. */
    private void checkTenant(StateDocument document) throws Damaged {
        if (scope != null && scope.tenantId().isEmpty()) {
            return;
        }
        String named = document.tenant();
        boolean fits = named == null ? scope != null : path.endsWith(nameFor(named));
        if (!fits && !document.states().isEmpty()) {
            throw new Damaged(0, "its \"tenant\" key is missing or does not fit its name");
        }
        if (fits && named != null) {
            try {
                scope = StateScope.tenant(named);
            } catch (IllegalArgumentException e) {
                throw new Damaged(0, "its \"tenant\" key is not a valid id");
            }
        }
    }

    private byte[] bytes() throws IOException, TooLarge {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            if (!file.isRegularFile()) {
                throw new IOException("it is not a plain file");
            }
            String excess = excess(file.size());
            if (excess != null) {
                throw new TooLarge(excess);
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

    /** Says which limit a file of this size is past, and what to do; null if it is past none. */
    private static @Nullable String excess(long size) {
        if (size > MAX_BYTES) {
            return "larger than 64 MiB. Remove entries from it.";
        }
        return size * HEAP_PER_BYTE > Runtime.getRuntime().maxMemory()
                ? "larger than a sixteenth of the JVM's heap. Remove entries from it, or start Java with -Xmx"
                        + (size * (HEAP_PER_BYTE + 2) / (1 << 20) + 1) + "m or more."
                : null;
    }

    /** Stores one state on top of what the file holds now, and tells the copy what it held just before. */
    void write(StateScope owner, String name, @Nullable SkillState state, Copy copy) {
        scope = owner;
        try {
            DurableFile.locked(path, file -> {
                load();
                if (problem != null && problem.severity() == Problem.Severity.ERROR) {
                    throw new StateStoreException(States.describe(problem), null);
                }
                StateDocument next =
                        good.with(name, state).ownedBy(owner.tenantId().orElse(null));
                if (problem != null
                        || next.states().get(name) != good.states().get(name)
                        || !next.otherKeys().equals(good.otherKeys())) {
                    byte[] bytes = next.toBytes();
                    String excess = excess(bytes.length);
                    if (excess != null) {
                        throw new StateStoreException(
                                "Nothing has changed, because " + path + " could not be read again: it would be "
                                        + excess,
                                null);
                    }
                    DurableFile.replace(file, bytes);
                    goodBytes = bytes;
                }
                problem = null;
                report(copy);
                good = next;
                return true;
            });
        } catch (IOException e) {
            throw new StateStoreException(
                    "Cannot write " + path + " (" + Text.reason(e)
                            + "), so nothing has changed. Make the file and its folder writable, or keep the states elsewhere (skills.store).",
                    e);
        }
    }
}
