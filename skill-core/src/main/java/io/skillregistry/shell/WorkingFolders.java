package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The folders on this machine, in one private folder that goes when the shell closes. No id is used in a path. */
final class WorkingFolders implements Workspaces {

    final ShellSettings settings;

    /** Who owns what scripts write. It is not the service if that is root. */
    volatile @Nullable UserPrincipal scriptUser;

    private final Predicate<Owner> isInUse;

    /** The least recently used comes first. */
    private final Map<Owner, WorkingFolder> folders = new LinkedHashMap<>(16, 0.75f, true);

    private final Scratch scratch;
    private @Nullable Path home;

    WorkingFolders(ShellSettings settings, Predicate<Owner> isInUse) {

        this.settings = settings;

        this.isInUse = isInUse;
        this.scratch = new Scratch(settings.directory);
    }

    /** Returns a new name in the private folder. The caller deletes what it makes there. */
    Path draft() throws IOException {
        return scratch.folder().resolve(UUID.randomUUID().toString());
    }

    /** Lets scripts do all with a file that they could with their own, such as {@code chmod}. */
    Path giveToScripts(Path path) throws IOException {
        Host.permit(path, "rwxrwxrwx");
        UserPrincipal user = scriptUser;
        return user == null ? path : Files.setOwner(path, user);
    }

    @Override
    public Optional<WorkingFolder> open(Owner key, boolean create, Duration patience) throws IOException {
        while (true) {
            WorkingFolder folder = find(key, create);
            if (!folder.tryLock(patience)) {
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
        folder.lastUse = settings.clock.instant();
        return folder;
    }

    @Override
    public synchronized String id(Owner key) {
        WorkingFolder folder = folders.get(key);
        return folder == null ? "" : folder.id();
    }

    @Override
    public void delete(Owner key) throws IOException {
        deleteAll(key::equals);
    }

    @Override
    public void deleteTenant(String tenant) throws IOException {
        deleteAll(key -> tenant.equals(key.tenant()));
    }

    void deleteAll(Predicate<Owner> which) throws IOException {
        destroy(remove(each -> which.test(each.getKey())));
    }

    private synchronized Map<Owner, WorkingFolder> remove(Predicate<Map.Entry<Owner, WorkingFolder>> which) {
        Map<Owner, WorkingFolder> removed = folders.entrySet().stream()
                .filter(which)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        removed.keySet().forEach(folders::remove);
        return removed;
    }

    private void destroy(Map<Owner, WorkingFolder> removed) throws IOException {
        IOException failure = null;
        for (var each : removed.entrySet()) {
            try {
                each.getValue().destroy();
            } catch (IOException e) {
                failure = new IOException("Cannot delete " + each.getValue().home + ". Delete it by hand.", e);
                // No request finds it again, but the next attempt to delete its owner's folders does.
                synchronized (this) {
                    folders.put(each.getKey().another(), each.getValue());
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void cleanUp() throws IOException {
        Instant oldest = settings.clock.instant().minus(settings.maxAge);
        Map<Owner, WorkingFolder> removed = new HashMap<>();
        synchronized (this) {
            // Age counts even against an open request, because its caller may have forgotten to close it.
            removed.putAll(remove(each ->
                    each.getValue().lastUse.isBefore(oldest) && each.getValue().isIdle()));
            FairShare.evictions(
                            List.copyOf(folders.entrySet()),
                            settings.totalDisk,
                            each -> Optional.ofNullable(each.getKey().tenant()),
                            each -> each.getValue().size(),
                            each -> !isInUse.test(each.getKey())
                                    && each.getValue().isIdle())
                    .forEach(each -> removed.put(each.getKey(), folders.remove(each.getKey())));
        }
        destroy(removed);
    }

    void close() throws IOException {
        try (scratch) {
            deleteAll(key -> true);
        }
    }
}
