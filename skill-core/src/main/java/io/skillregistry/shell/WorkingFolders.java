package io.skillregistry.shell;

import io.skillregistry.internal.runtime.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All working folders, in one private folder that goes when the shell closes. No id is used in a path. Safe for any
 * number of threads.
 */
final class WorkingFolders {

    private static final class Slot {
        final WorkingFolder folder;
        Instant lastUse = Instant.MIN;
        int requests;

        Slot(WorkingFolder folder) {
            this.folder = folder;
        }
    }

    private final ShellSettings settings;
    private final Clock clock;

    /** The least recently used comes first. */
    private final Map<Object, Slot> slots = new LinkedHashMap<>(16, 0.75f, true);

    private final Scratch scratch;
    private @Nullable Path home;

    private boolean closed;

    WorkingFolders(ShellSettings settings, Clock clock) {
        this.clock = clock;
        this.settings = settings;
        this.scratch = new Scratch(settings.directory());
    }

    /**
     * Returns the folder for a key, and notes that it was used now.
     *
     * @param joining whether a request starts to use it, and will call {@link #leave}
     */
    synchronized WorkingFolder use(Object key, boolean joining) throws IOException {
        if (closed) {
            throw new IOException("The shell is closed");
        }
        // A cleaner of temporary files may have taken the folder, with all that it held.
        Path now = scratch.folder();
        if (!now.equals(home)) {
            slots.clear();
            home = now;
        }
        Slot slot = slots.computeIfAbsent(
                key,
                unused ->
                        new Slot(new WorkingFolder(now.resolve(UUID.randomUUID().toString()), settings.disk())));
        slot.lastUse = clock.instant();
        slot.requests += joining ? 1 : 0;
        return slot.folder;
    }

    synchronized void leave(Object key) {
        Slot slot = slots.get(key);
        if (slot != null) {
            slot.lastUse = clock.instant();
            slot.requests = Math.max(0, slot.requests - 1);
        }
    }

    /** Deletes a folder, after any command that is running in it. */
    void delete(Object key) {
        Slot slot;
        synchronized (this) {
            slot = slots.remove(key);
        }
        if (slot != null) {
            keepOnly(slot.folder, Set.of());
        }
    }

    static void keepOnly(WorkingFolder folder, Set<Path> files) {
        try {
            folder.keepOnly(files);
        } catch (IOException e) {
            Host.LOG.log(System.Logger.Level.WARNING, "Cannot clean up " + folder.home + ". Delete it by hand.", e);
        }
    }

    /** Deletes the folders that are too old, and then the least recently used until the rest fit the total size. */
    void cleanUp() {
        List<WorkingFolder> removed = new ArrayList<>();
        synchronized (this) {
            Instant oldest = clock.instant().minus(settings.maxAge());
            long total = slots.values().stream()
                    .mapToLong(slot -> slot.folder.size())
                    .sum();
            for (var each = slots.values().iterator(); each.hasNext(); ) {
                Slot slot = each.next();
                // Age counts even against an open request, because its caller may have forgotten to close it.
                boolean due = slot.lastUse.isBefore(oldest) || (total > settings.totalDisk() && slot.requests == 0);
                if (due && !slot.folder.lock.isLocked()) {
                    total -= slot.folder.size();
                    removed.add(slot.folder);
                    each.remove();
                }
            }
        }
        removed.forEach(folder -> keepOnly(folder, Set.of()));
    }

    void close() {
        List<Object> keys;
        synchronized (this) {
            closed = true;
            keys = List.copyOf(slots.keySet());
        }
        keys.forEach(this::delete);
        scratch.close();
    }

    void deleteAll(java.util.function.Predicate<List<?>> which) {
        List<Object> keys;
        synchronized (this) {
            keys = List.copyOf(slots.keySet());
        }
        keys.stream()
                .filter(key -> key instanceof List<?> parts && which.test(parts))
                .forEach(this::delete);
    }
}
