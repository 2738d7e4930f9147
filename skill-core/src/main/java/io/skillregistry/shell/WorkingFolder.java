package io.skillregistry.shell;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.skillregistry.internal.runtime.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The files of one conversation or request: its working folder, its {@code /tmp} and its copy of the skills. A command
 * holds the lock while it runs, so whoever else holds the lock knows that no script is changing the files.
 */
final class WorkingFolder {

    private static final long BLOCK = FileTrees.BLOCK;

    /** What tells one state of a file from another. */
    record Entry(boolean isFile, long size, Instant modified) {

        static Entry of(BasicFileAttributes attributes) {
            return new Entry(
                    attributes.isRegularFile(),
                    attributes.size(),
                    attributes.lastModifiedTime().toInstant());
        }
    }

    final ReentrantLock lock = new ReentrantLock(true);
    final Path home;
    final Path work;
    final Path tmp;
    final SkillCopy skills;

    private final long capacity;
    private volatile long used;

    /** Set if a sandbox failed to stop a script. The lock then proves nothing, so the files are never touched again. */
    private volatile boolean lost;

    WorkingFolder(Path home, long limit) {
        this.home = home;
        // The kernel cuts a file off at the last whole kilobyte within the limit, and such a file must count as too
        // large.
        this.capacity = limit - 1024;
        this.work = home.resolve("work");
        this.tmp = home.resolve("tmp");
        this.skills = new SkillCopy(home.resolve("skills"), limit);
    }

    /** Returns the bytes that it held when it was last measured. */
    long size() {
        return used + skills.size() + 4 * BLOCK;
    }

    /** Gives the folder up, and throws to say so. */
    void abandon() throws IOException {
        lost = true;
        checkNotLost();
    }

    private void checkNotLost() throws IOException {
        if (lost) {
            throw new IOException("The sandbox did not stop a script, which may still be running in " + home);
        }
    }

    /** Makes the folders if they are not there. The lock must be held. */
    void create() throws IOException {
        checkNotLost();
        if (!Files.isDirectory(home)) {
            FileTrees.permit(Files.createDirectory(home), "rwx------");
        }
        for (Path folder : List.of(work, tmp)) {
            FileTrees.permit(Files.isDirectory(folder) ? folder : Files.createDirectory(folder), "rwxrwxrwx");
        }
    }

    /** Lists what scripts can write, or nothing if that is over the limit. The lock must be held. */
    Optional<Map<Path, Entry>> list() {
        Map<Path, Entry> entries = new HashMap<>();
        long[] total = {0};
        try {
            for (Path folder : List.of(work, tmp)) {
                FileTrees.walk(folder, (path, attributes) -> {
                    total[0] += Math.max(BLOCK, attributes.size());
                    if (total[0] > capacity) {
                        throw new IOException("The folder is over its limit");
                    }
                    entries.put(path, Entry.of(attributes));
                    return true;
                });
            }
        } catch (IOException e) {
            // What cannot be measured, such as folders nested too deep for a path, counts as too large.
            return Optional.empty();
        }
        used = total[0];
        return Optional.of(entries);
    }

    /** Deletes what is new or larger since a listing, so that the next command has room. The lock must be held. */
    void deleteGrowthSince(Map<Path, Entry> before) throws IOException {
        for (Path folder : List.of(work, tmp)) {
            FileTrees.walk(folder, (path, attributes) -> {
                Entry old = before.get(path);
                boolean grown = old == null || (!attributes.isDirectory() && attributes.size() > old.size());
                if (grown) {
                    Scratch.delete(path);
                }
                return !grown;
            });
        }
    }

    /** Writes a file in place of whatever has its name. Returns false, and changes nothing, if there is no room. */
    boolean put(List<String> steps, InputStream content) throws IOException {
        Path draft = home.resolve("draft");
        lock.lock();
        try {
            create();
            Path target = work.resolve(String.join("/", steps));
            Entry replaced = list().map(entries -> entries.get(target)).orElse(null);
            long room = capacity - used - steps.size() * BLOCK + (replaced == null ? 0 : replaced.size());
            if (copy(content, draft, room) > room) {
                return false;
            }
            Path folder = work;
            for (String step : steps.subList(0, steps.size() - 1)) {
                folder = folder.resolve(step);
                if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                    Files.deleteIfExists(folder);
                    FileTrees.permit(Files.createDirectory(folder), "rwxrwxrwx");
                }
            }
            Scratch.delete(target);
            Files.move(FileTrees.permit(draft, "rw-rw-rw-"), target, StandardCopyOption.ATOMIC_MOVE);
            return list().isPresent();
        } finally {
            try {
                Files.deleteIfExists(draft);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Copies until the content ends or is past the room, and returns the number of bytes read. */
    private static long copy(InputStream content, Path file, long room) throws IOException {
        long total = 0;
        try (OutputStream out = Files.newOutputStream(file)) {
            byte[] buffer = new byte[16_384];
            for (int count; total <= room && (count = content.read(buffer)) >= 0; total += count) {
                out.write(buffer, 0, count);
            }
        }
        return total;
    }

    /** Opens a plain file of the working folder, if no step on the way to it is a link. */
    InputStream open(Path path) throws IOException {
        lock.lock();
        try {
            checkNotLost();
            Path file = work;
            for (Path step : path) {
                if (!Files.isDirectory(file, NOFOLLOW_LINKS)) {
                    throw new NoSuchFileException(path.toString());
                }
                file = file.resolve(step);
            }
            if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                throw new NoSuchFileException(path.toString());
            }
            return Files.newInputStream(file, NOFOLLOW_LINKS);
        } finally {
            lock.unlock();
        }
    }

    /** Deletes everything but these files of the working folder. */
    void keepOnly(Set<Path> files) throws IOException {
        lock.lock();
        try {
            checkNotLost();
            skills.delete();
            Scratch.delete(files.isEmpty() ? home : tmp);
            long[] total = {0};
            if (!files.isEmpty()) {
                FileTrees.walk(work, (path, attributes) -> {
                    if (attributes.isDirectory() || files.contains(path)) {
                        total[0] += Math.max(BLOCK, attributes.size());
                    } else {
                        Files.delete(path);
                    }
                    return true;
                });
            }
            used = total[0];
        } finally {
            lock.unlock();
        }
    }
}
