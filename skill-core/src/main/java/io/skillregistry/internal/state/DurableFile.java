package io.skillregistry.internal.state;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Locks a file against this library's other writers, and replaces it so that a crash leaves the old or the new. */
public final class DurableFile {

    private static final int MAX_LINKS = 40;
    private static final long LOCK_WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int MOVE_ATTEMPTS = 20;

    /** What is done with the real file while its lock is held. */
    public interface Work<T> {
        T run(Path file) throws IOException;
    }

    private DurableFile() {}

    /** Follows links to the file itself, which need not exist yet, so that a link in its place survives a write. */
    public static Path real(Path path) throws IOException {
        Path file = path;
        for (int i = 0; Files.isSymbolicLink(file); i++) {
            if (i == MAX_LINKS) {
                throw new FileSystemLoopException(path.toString());
            }
            file = file.resolveSibling(Files.readSymbolicLink(file));
        }
        Path parent = file.getParent();
        if (parent == null) {
            return file;
        }
        return (Files.exists(parent) ? parent.toRealPath() : real(parent)).resolve(file.getFileName());
    }

    /** Runs the work on the real file while holding its lock. */
    public static <T> T locked(Path path, Work<T> work) throws IOException {
        Path file = real(path);
        Path folder = file.resolveSibling("");
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        Path lock = file.resolveSibling(file.getFileName() + ".lock");
        // A file lock belongs to the whole process, and closing any channel on the file releases it. So only one thread
        // at a time may open the lock file. An interned string is a monitor that all class loaders share.
        synchronized (("io.skillregistry:" + lock).intern()) {
            try (FileChannel channel = openLock(lock, file)) {
                long start = System.nanoTime();
                while (channel.tryLock() == null) {
                    if (System.nanoTime() - start > LOCK_WAIT_NANOS
                            || Thread.currentThread().isInterrupted()) {
                        throw new IOException("another process holds " + lock + " and does not let go");
                    }
                    LockSupport.parkNanos(200_000);
                }
                return work.run(file);
            }
        }
    }

    private static FileChannel openLock(Path lock, Path file) throws IOException {
        try {
            return FileChannel.open(lock, StandardOpenOption.WRITE);
        } catch (NoSuchFileException e) {
            FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            FileAccess.copy(file, lock, PosixFilePermission.OWNER_WRITE);
            return channel;
        }
    }

    /** Replaces a file's content. The caller must hold the lock, because all writers use the same temporary file. */
    public static void replace(Path file, byte[] content) throws IOException {
        boolean exists = Files.exists(file);
        if (exists && !Files.isWritable(file)) {
            throw new AccessDeniedException(file.toString(), null, "the file is read-only");
        }
        Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
        try {
            try (FileChannel out = exists ? createLike(file, temporary) : create(temporary)) {
                for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
                    out.write(rest);
                }
                out.force(true);
            }
            move(temporary, file);
        } catch (IOException e) {
            try {
                Files.deleteIfExists(temporary);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        syncFolder(file.resolveSibling(""));
    }

    /** Makes a folder's new and renamed entries survive a power cut. */
    public static void syncFolder(Path folder) {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException ignored) {
            // Windows cannot open a folder. The rename has happened, so the write must not be reported as failed.
        }
    }

    private static FileChannel createLike(Path file, Path temporary) throws IOException {
        FileChannel fresh = create(temporary);
        if (FileAccess.isAlike(file, temporary)) {
            return fresh;
        }
        fresh.close();
        FileAccess.copyWithContent(file, temporary);
        FileChannel copy = FileChannel.open(
                temporary,
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE,
                StandardOpenOption.TRUNCATE_EXISTING,
                LinkOption.NOFOLLOW_LINKS);
        // If this process may not set the owner, Files.copy also leaves out the group and the mode.
        FileAccess.copy(file, temporary);
        return copy;
    }

    private static FileChannel create(Path temporary) throws IOException {
        try {
            return FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        } catch (FileAlreadyExistsException leftByACrash) {
            Files.delete(temporary);
            return FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        }
    }

    /** Tries several times, because Windows refuses the rename for as long as a virus scanner or an editor has the file open. */
    private static void move(Path from, Path to) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                Files.move(from, to, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
                return;
            } catch (FileSystemException e) {
                // A sharing violation has no exception of its own.
                boolean temporary = e instanceof AccessDeniedException || e.getClass() == FileSystemException.class;
                if (!temporary || attempt == MOVE_ATTEMPTS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(attempt));
            }
        }
    }
}
