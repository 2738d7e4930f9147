package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The folders on this machine, in one private folder that goes when the shell closes. No id is used in a path. */
final class WorkingFolders implements Workspaces {

    /** Null if commands run in pods. */
    final @Nullable Sandbox sandbox;

    final ShellSettings settings;
    final Clock clock;

    /** Who owns what scripts write. It is not the service if that is root. */
    volatile @Nullable UserPrincipal scriptUser;

    private final Predicate<Owner> isInUse;

    /** The least recently used comes first. */
    private final Map<Owner, WorkingFolder> folders = new LinkedHashMap<>(16, 0.75f, true);

    private final Scratch scratch;
    private @Nullable Path home;

    WorkingFolders(@Nullable Sandbox sandbox, ShellSettings settings, Clock clock, Predicate<Owner> isInUse) {
        this.sandbox = sandbox;
        this.settings = settings;
        this.clock = clock;
        this.isInUse = isInUse;
        this.scratch = new Scratch(settings.directory());
    }

    /** Returns a new name in the private folder. The caller deletes what it makes there. */
    Path draft() throws IOException {
        return scratch.folder().resolve(UUID.randomUUID().toString());
    }

    /** Lets scripts do all with a file that they could with their own, such as {@code chmod}. */
    Path giveToScripts(Path path) throws IOException {
        FileTrees.permit(path, "rwxrwxrwx");
        UserPrincipal user = scriptUser;
        return user == null ? path : Files.setOwner(path, user);
    }

    @Override
    public Optional<Workspace> open(Owner key, boolean create, Duration patience)
            throws IOException, InterruptedException {
        return lock(key, create, patience).map(Workspace.class::cast);
    }

    Optional<WorkingFolder> lock(Owner key, boolean create, Duration patience)
            throws IOException, InterruptedException {
        while (true) {
            WorkingFolder folder = find(key, create);
            if (!folder.lock.tryLock(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                return Optional.empty();
            }
            boolean ready = false;
            try {
                // It may have been deleted during the wait.
                if (find(key, create).equals(folder)) {
                    folder.create();
                    ready = true;
                    return Optional.of(folder);
                }
            } finally {
                if (!ready) {
                    folder.close();
                }
            }
        }
    }

    private synchronized WorkingFolder find(Owner key, boolean create) throws IOException {
        // A cleaner of temporary files may have taken the folder, with all that it held.
        Path now = scratch.folder();
        if (!now.equals(home)) {
            folders.clear();
            home = now;
        }
        WorkingFolder folder = folders.get(key);
        if (folder == null && !create) {
            throw new NoSuchFileException(Sandbox.WORK);
        } else if (folder == null) {
            folder = new WorkingFolder(this, draft());
            folders.put(key, folder);
        }
        folder.lastUse = clock.instant();
        return folder;
    }

    @Override
    public synchronized String id(Owner key) {
        WorkingFolder folder = folders.get(key);
        return folder == null ? "" : folder.id();
    }

    @Override
    public void delete(Owner key) throws IOException {
        WorkingFolder folder;
        synchronized (this) {
            folder = folders.remove(key);
        }
        if (folder != null) {
            folder.destroy();
        }
    }

    @Override
    public void deleteTenant(String tenant) throws IOException {
        deleteAll(key -> tenant.equals(key.tenant()));
    }

    void deleteAll(Predicate<Owner> which) throws IOException {
        List<WorkingFolder> removed = new ArrayList<>();
        synchronized (this) {
            folders.entrySet().removeIf(each -> which.test(each.getKey()) && removed.add(each.getValue()));
        }
        destroy(removed);
    }

    private static void destroy(List<WorkingFolder> removed) throws IOException {
        IOException failure = null;
        for (WorkingFolder folder : removed) {
            try {
                folder.destroy();
            } catch (IOException e) {
                failure = new IOException("Cannot delete " + folder.home + ". Delete it by hand.", e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Deletes the folders that are too old, and then those that have to make room for the rest to fit the total size. */
    void cleanUp() throws IOException {
        List<WorkingFolder> removed = new ArrayList<>();
        synchronized (this) {
            Instant oldest = clock.instant().minus(settings.maxAge());
            // Age counts even against an open request, because its caller may have forgotten to close it.
            folders.values()
                    .removeIf(folder ->
                            folder.lastUse.isBefore(oldest) && !folder.lock.isLocked() && removed.add(folder));
            for (var each : FairShare.evictions(
                    List.copyOf(folders.entrySet()),
                    settings.totalDisk(),
                    each -> Optional.ofNullable(each.getKey().tenant()),
                    each -> each.getValue().size(),
                    each -> !isInUse.test(each.getKey())
                            && !each.getValue().lock.isLocked())) {
                removed.add(each.getValue());
                folders.remove(each.getKey());
            }
        }
        destroy(removed);
    }

    void close() throws IOException {
        try (scratch) {
            deleteAll(key -> true);
        }
    }
}
