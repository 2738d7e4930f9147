package io.skillregistry.internal.runtime;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A private temporary folder, which is made on first use and deleted on {@link #close}. All of a process's lie in one
 * home, which goes with the last of them. The process holds a lock on a file in the home, and the system releases that
 * however the process ends. A later start can therefore tell what a kill has left behind, and deletes it.
 */
public final class Scratch implements AutoCloseable {

    private static final String PREFIX = "skills-";
    private static final String LOCK_FILE = "lock";
    private static final int LONGEST_PATH = 512;

    /** Tells this process's homes from others'. Opening one's own lock file again would release the lock. */
    private static final String OWN_PREFIX = PREFIX + ProcessHandle.current().pid() + "."
            + ProcessHandle.current()
                    .info()
                    .startInstant()
                    .map(Instant::toEpochMilli)
                    .orElse(0L) + "-";

    private record Home(Path folder, FileChannel lock, Set<Scratch> users) {}

    /** The homes by the folders that they are in. The lock on this map guards every instance's fields too. */
    private static final Map<Path, Home> HOMES = new HashMap<>();

    private final Path parent;
    private @Nullable Home home;
    private @Nullable Path folder;
    private boolean closed;

    public Scratch() {
        this(temporaryFolder());
    }

    public Scratch(Path parent) {
        this.parent = parent;
    }

    public static Path temporaryFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Returns the folder. If a cleaner of temporary files has taken it, its name is no longer ours, and it is another. */
    public Path folder() throws IOException {
        synchronized (HOMES) {
            if (closed) {
                throw new IOException("The temporary folder has been closed");
            }
            if (folder == null || !Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                leaveHome();
                Home shared = HOMES.get(parent);
                if (shared == null || !Files.isDirectory(shared.folder(), NOFOLLOW_LINKS)) {
                    shared = newHome();
                    HOMES.put(parent, shared);
                }
                shared.users().add(this);
                home = shared;
                folder = Files.createTempDirectory(shared.folder(), "");
            }
            return folder;
        }
    }

    /** The lock file gets its name only once it is locked, so that no other process takes the home for abandoned. */
    private Home newHome() throws IOException {
        Path made = Files.createTempDirectory(Files.createDirectories(parent).toRealPath(), OWN_PREFIX);
        FileChannel lock = FileChannel.open(made.resolve("new"), CREATE_NEW, StandardOpenOption.WRITE);
        lock.tryLock();
        Files.move(made.resolve("new"), made.resolve(LOCK_FILE));
        return new Home(made, lock, new HashSet<>());
    }

    private void leaveHome() throws IOException {
        Home left = home;
        home = null;
        if (left != null && left.users().remove(this) && left.users().isEmpty()) {
            HOMES.remove(parent, left);
            left.lock().close();
            deleteHome(left.folder());
        }
    }

    /** The lock file goes last, so that a later start finishes what this could not. */
    private static void deleteHome(Path home) throws IOException {
        if (Files.isDirectory(home, NOFOLLOW_LINKS)) {
            for (Path entry : list(home)) {
                if (!entry.endsWith(LOCK_FILE)) {
                    delete(entry);
                }
            }
            delete(home);
        }
    }

    @Override
    public void close() {
        Path own;
        synchronized (HOMES) {
            closed = true;
            own = folder;
            folder = null;
        }
        if (own != null) {
            discard(own);
        }
        try {
            synchronized (HOMES) {
                leaveHome();
            }
        } catch (IOException e) {
            RegistryLog.failure(
                    "A temporary folder in " + parent, "cannot be deleted. A later start will try again.", e);
        }
    }

    /** Deletes the homes that killed processes of the same user have left in a folder. */
    public static void deleteAbandoned(Path parent) {
        try (DirectoryStream<Path> homes = Files.newDirectoryStream(parent, PREFIX + "[0-9]*.*-*")) {
            for (Path other : homes) {
                if (!String.valueOf(other.getFileName()).startsWith(OWN_PREFIX) && isAbandoned(other)) {
                    deleteHome(other);
                }
            }
        } catch (NoSuchFileException ignored) {
            // There is no such folder, or another start is doing the same.
        } catch (IOException | DirectoryIteratorException e) {
            RegistryLog.failure("Old temporary folders in " + parent, "cannot be deleted.", e);
        }
    }

    private static boolean isAbandoned(Path other) {
        try (Scratch own = new Scratch(other.resolveSibling(""))) {
            // Another user could swap a folder for a link while it is being deleted.
            if (!Files.isDirectory(other, NOFOLLOW_LINKS)
                    || !Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(own.folder()))) {
                return false;
            }
            try (FileChannel lock =
                    FileChannel.open(other.resolve(LOCK_FILE), StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
                return lock.tryLock() != null;
            }
        } catch (IOException | OverlappingFileLockException e) {
            // It is just being made or deleted.
            return false;
        }
    }

    /** Like {@link #delete}, but only logs a failure. */
    public static void discard(Path path) {
        try {
            delete(path);
        } catch (IOException e) {
            RegistryLog.failure("The temporary folder " + path, "cannot be deleted.", e);
        }
    }

    /** Deletes a file, a link or a whole folder, if it is there, whatever rights and depth a script gave it. It follows no link. */
    public static void delete(Path path) throws IOException {
        boolean more = Files.isDirectory(path, NOFOLLOW_LINKS);
        while (more) {
            more = !empty(path, path).isEmpty();
        }
        Files.deleteIfExists(path);
    }

    /** Deletes what a folder holds, and returns what that was. Folders too deep for a path to name are moved to the top. */
    private static List<Path> empty(Path folder, Path top) throws IOException {
        permit(folder);
        List<Path> entries = list(folder);
        for (Path entry : entries) {
            if (!Files.isDirectory(entry, NOFOLLOW_LINKS)) {
                // Windows does not delete a read-only file.
                if (File.separatorChar == '\\') {
                    permit(entry);
                }
            } else if (entry.toString().length() - top.toString().length() > LONGEST_PATH) {
                Files.move(permit(entry), top.resolve(UUID.randomUUID().toString()));
            } else {
                empty(entry, top);
            }
            Files.deleteIfExists(entry);
        }
        return entries;
    }

    private static Path permit(Path path) {
        File file = path.toFile();
        file.setReadable(true);
        file.setWritable(true);
        file.setExecutable(true);
        return path;
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
