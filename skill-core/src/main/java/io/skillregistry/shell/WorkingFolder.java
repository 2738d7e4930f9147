package io.skillregistry.shell;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Listing.Entry;
import io.skillregistry.shell.Listing.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** A workspace on this machine, whose three folders a {@link Sandbox} is given. */
final class WorkingFolder implements Workspace {

    /** From this many characters on, a path may have more bytes than the kernel takes. */
    private static final int DEEP_PATH = 900;

    final Path home;
    volatile Instant lastUse = Instant.MAX;

    private final ReentrantLock lock = new ReentrantLock(true);
    private final WorkingFolders all;
    private final ShellSettings settings;
    private final Path work;
    private final Path tmp;
    private final Path skills;
    private volatile String id = "";
    private final AtomicLong used = new AtomicLong();
    private volatile long skillsSize;
    private String shown = "";
    private Set<String> shownFiles = Set.of();

    /** Set if a sandbox failed to stop a script. The lock then proves nothing, so the files are never touched again. */
    private volatile boolean lost;

    WorkingFolder(WorkingFolders all, Path home) {
        this.all = all;
        this.settings = all.settings;
        this.home = home;
        this.work = home.resolve("workdir");
        this.tmp = home.resolve("tmp");
        this.skills = home.resolve("skills");
    }

    /** Returns the bytes that it held when it was last measured. */
    long size() {
        return used.get() + skillsSize + 4 * Listing.BLOCK;
    }

    @Override
    public String id() {
        return Files.isDirectory(work) ? id : "";
    }

    @Override
    public void abandon() {
        lost = true;
    }

    private void checkNotLost() throws IOException {
        if (lost) {
            throw new IOException("The sandbox did not stop a script, which may still be running in " + home);
        }
    }

    boolean tryLock(Duration patience) throws IOException {
        try {
            return lock.tryLock(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw Host.interrupted("the working folder");
        }
    }

    boolean isIdle() {
        return !lock.isLocked();
    }

    /** Makes the folders if they are not there. The lock must be held. */
    void create() throws IOException {
        checkNotLost();
        if (!Files.isDirectory(home)) {
            Host.permit(Files.createDirectory(home), "rwx------");
        }
        id = Files.isDirectory(work) ? id : UUID.randomUUID().toString();
        for (Path folder : List.of(work, tmp)) {
            Host.permit(Files.isDirectory(folder) ? folder : Files.createDirectory(folder), "rwxrwxrwx");
        }
    }

    @Override
    public boolean show(SkillCopy copy) throws IOException {
        // A cleaner of temporary files takes them one by one, as each grows old.
        if (copy.stamp.equals(shown)
                && Files.isDirectory(skills)
                && shownFiles.stream().map(skills::resolve).allMatch(Files::exists)) {
            return true;
        }
        shown = "";
        Scratch.delete(skills);
        var written = copy.writeTo(Host.permit(Files.createDirectory(skills), "rwxr-xr-x"), settings.disk);
        written.ifPresent(writer -> {
            shown = copy.stamp;
            shownFiles = writer.written();
            skillsSize = writer.size();
        });
        return written.isPresent();
    }

    @Override
    public Sandbox.Exit run(String script, OutputStream output) throws IOException, InterruptedException {
        return requireNonNull(settings.sandbox)
                .run(new Sandbox.Job(
                        script,
                        skills,
                        work,
                        tmp,
                        settings.mounts,
                        settings.network,
                        settings.memory,
                        settings.processes,
                        settings.disk,
                        output));
    }

    @Override
    public boolean isFull() {
        return list(false).isOverLimit();
    }

    @Override
    public void afterFirstScript(Entry made) throws IOException {
        if (Host.isRoot()) {
            all.scriptUser = Files.getOwner(home.resolve((Path) made.location()));
        }
    }

    @Override
    public Listing list() throws IOException {
        checkNotLost();
        Listing listing = list(true);
        used.set(listing.bytes());
        return listing;
    }

    /**
     * Lists the files. A folder that cannot be read, or is too deep to name, counts as too large.
     *
     * @param repair whether to take back the rights that a script took from the service. That is safe only while no script
     *     runs, which could swap a file for a link between the check and the change.
     */
    private Listing list(boolean repair) {
        Listing listing = new Listing(settings.disk);
        Deque<Path> pending = new ArrayDeque<>(List.of(work, tmp));
        while (!pending.isEmpty() && listing.isComplete()) {
            Path folder = pending.pop();
            // With the dot, a pipe that has just taken the folder's place is refused. Opening it would wait for ever.
            try (var names = Files.newDirectoryStream((repair ? grant(folder, "rwx------") : folder).resolve("."))) {
                for (Iterator<Path> each = names.iterator(); each.hasNext() && listing.isComplete(); ) {
                    add(folder.resolve(each.next().getFileName()), repair, listing, pending);
                }
            } catch (IOException | DirectoryIteratorException e) {
                // A running script may just have removed or replaced the folder.
                if (repair
                        || e instanceof AccessDeniedException
                        || folder.toString().length() > DEEP_PATH) {
                    listing.failed();
                }
            }
        }
        return listing;
    }

    private void add(Path path, boolean repair, Listing listing, Deque<Path> pending) throws IOException {
        Map<String, Object> stat;
        try {
            stat = Files.readAttributes(path, "unix:mode,ino,size,lastModifiedTime", NOFOLLOW_LINKS);
        } catch (NoSuchFileException justRemoved) {
            return;
        }
        Kind kind = Kind.of((int) requireNonNull(stat.get("mode")));
        long inode = (long) requireNonNull(stat.get("ino"));
        long size = (long) requireNonNull(stat.get("size"));
        listing.add(
                nameOf(path),
                new Entry(home.relativize(path), kind, inode, size, String.valueOf(stat.get("lastModifiedTime"))));
        if (kind == Kind.FOLDER) {
            pending.push(path);
        } else if (kind == Kind.FILE && repair) {
            grant(path, "rw-------");
        }
    }

    /** Returns a file's path in the sandbox. Its URI holds the bytes of its name, which a locale such as POSIX garbles. */
    private String nameOf(Path file) {
        String name = "/" + home.relativize(file);
        if (name.chars().allMatch(c -> c < 128)) {
            return name;
        }
        return "/" + home.toUri().relativize(file.toUri()).getPath().replaceFirst("/\\z", "");
    }

    /** Does the reverse. */
    private Path fileAt(String name) {
        return Path.of(URI.create(home.toUri() + Text.uriPath(name.substring(1))));
    }

    private static Path grant(Path path, String needed) throws IOException {
        Set<PosixFilePermission> rights = Files.getPosixFilePermissions(path);
        return rights.addAll(PosixFilePermissions.fromString(needed))
                ? Files.setPosixFilePermissions(path, rights)
                : path;
    }

    @Override
    public InputStream open(Entry entry) throws IOException {
        Path file = home;
        for (Path step : (Path) entry.location()) {
            if (!Files.isDirectory(file, NOFOLLOW_LINKS)) {
                throw new NoSuchFileException(entry.location().toString());
            }
            file = file.resolve(step);
        }
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            throw new NoSuchFileException(entry.location().toString());
        }
        return Files.newInputStream(file, NOFOLLOW_LINKS);
    }

    @Override
    public void write(String path, Path draft) throws IOException {
        Path target = fileAt(path);
        Path folder = home;
        for (Path step : home.relativize(target.resolveSibling(""))) {
            folder = folder.resolve(step);
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                all.giveToScripts(Files.createDirectory(folder));
            }
        }
        Files.move(all.giveToScripts(draft), target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Collection<Entry> entries) throws IOException {
        for (Entry entry : entries) {
            Scratch.delete(home.resolve((Path) entry.location()));
        }
    }

    @Override
    public void truncate(Entry file, long size) throws IOException {
        try (FileChannel channel =
                FileChannel.open(home.resolve((Path) file.location()), StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
            channel.truncate(size);
        }
    }

    /** Stores a copy of a file where no script runs, in a folder of its own. The lock must be held. */
    Path keep(InputStream content, String name) throws IOException {
        Path copy = Files.createTempDirectory(home, "").resolve(name);
        Files.copy(content, copy);
        used.addAndGet(Listing.BLOCK + Files.size(copy));
        return copy;
    }

    /** Deletes what {@link #keep} stored. The lock must be held. */
    void discard(Path copy) throws IOException {
        if (Files.exists(copy)) {
            used.addAndGet(-Listing.BLOCK - Files.size(copy));
            Scratch.delete(copy.resolveSibling(""));
        }
    }

    /** Deletes it all, after any command that is running in it. */
    void destroy() throws IOException {
        lock.lock();
        try {
            if (Files.exists(home)) {
                checkNotLost();
                Scratch.delete(home);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        lastUse = settings.clock.instant();
        lock.unlock();
    }
}
