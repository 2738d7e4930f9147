package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the files of versions in batches, and never hands out bytes that do not match their hash. */
final class StoredFiles {

    private static final int BATCH_FILES = 500;
    private static final long MIN_TRIM = 1 << 20;
    private static final int BATCH_BYTES = 4 << 20;

    private final RepositoryStore store;
    private final Runnable onDamageChanged;
    private final Map<String, Manifest.File> damaged = new ConcurrentHashMap<>();
    private final AtomicBoolean cacheFailed = new AtomicBoolean();

    /** This replica's copy of what it has read from the store, so that a chat needs neither that nor heap. Guarded by this. */
    private @Nullable Blobs cache;

    private long trimAt = MIN_TRIM;

    /** Counts the purges, so that bytes which were read before one are not cached after it. */
    private volatile int purges;

    /** Held while a file that is larger than a batch is on the heap, so that many at once cannot fill it. */
    private final ReentrantLock large = new ReentrantLock(true);

    StoredFiles(RepositoryStore store, Runnable onDamageChanged) {
        this.store = store;
        this.onDamageChanged = onDamageChanged;
    }

    /** Opens one file of a version. A large one is read from a copy of its own, which takes no heap and outlasts a {@link #trim}. */
    InputStream open(SkillVersion version, String path, Manifest.File file) {
        if (file.size() > BATCH_BYTES) {
            prefetch(List.of(file));
            try {
                Blobs own = copy(cacheWith(file), Set.of(file.id()));
                return new FilterInputStream(own.open(file.id())) {
                    @Override
                    public void close() throws IOException {
                        own.close();
                    }
                };
            } catch (IOException ignored) {
                // The cache lacks it, or was trimmed meanwhile. Reading it whole reports what is wrong.
            }
        }
        return new ByteArrayInputStream(read(version, path, file));
    }

    private synchronized Blobs cacheWith(Manifest.File file) throws NoSuchFileException {
        if (cache == null || !cache.has(file.id())) {
            throw new NoSuchFileException(file.id());
        }
        return cache;
    }

    /** Returns one file of a version, and fetches its other files along with it. The path is for messages. */
    byte[] read(SkillVersion version, String path, Manifest.File file) {
        if (!isCached(file)) {
            prefetch(version.storedFiles());
        }
        byte[] bytes = StoreCall.run(store, () -> cached(file)).orElse(null);
        bytes = bytes != null ? bytes : fetch(List.of(file)).get(file.id());
        if (bytes == null) {
            throw new StateStoreException(damage(version, path), null);
        }
        return bytes;
    }

    private synchronized Optional<byte[]> cached(Manifest.File file) throws IOException {
        return cache != null && cache.has(file.id()) ? Optional.of(cache.read(file.id())) : Optional.empty();
    }

    /** Returns whether a file can be read without the store. */
    synchronized boolean isCached(Manifest.File file) {
        return cache != null && cache.has(file.id());
    }

    /** Copies the files that this replica does not have yet. */
    void prefetch(Collection<Manifest.File> files) {
        eachBatch(files.stream().filter(file -> !isCached(file)).toList(), this::fetchIntoCache);
    }

    private void fetchIntoCache(List<Manifest.File> batch) {
        int before = purges;
        Map<String, byte[]> fetched = fetch(batch);
        synchronized (this) {
            try {
                for (String hash : before == purges ? fetched.keySet() : Set.<String>of()) {
                    cache = cache != null ? cache : new Blobs();
                    if (!cache.has(hash)) {
                        cache.put(new ByteArrayInputStream(requireNonNull(fetched.get(hash))), () -> hash);
                    }
                }
            } catch (IOException e) {
                cacheFailed(e);
            }
        }
    }

    private void cacheFailed(IOException e) {
        if (!cacheFailed.getAndSet(true)) {
            String what = "cannot keep published skills, so each use needs " + store.description();
            RegistryLog.failure("The temporary folder", what, e);
        }
    }

    /** Drops the copies that are not of served files: after a purge, and whenever the cache has grown to twice its size. */
    void trim(Supplier<Stream<SkillVersion>> served, boolean purged) {
        synchronized (this) {
            if (purged) {
                purges++;
            }
            if (cache == null || (cache.size() <= trimAt && !purged)) {
                return;
            }
        }
        Set<String> wanted = served.get()
                .flatMap(version -> version.storedFiles().stream())
                .map(Manifest.File::id)
                .collect(Collectors.toSet());
        synchronized (this) {
            try (Blobs old = cache) {
                if (old != null) {
                    cache = null;
                    cache = copy(old, wanted);
                    trimAt = 2 * cache.size() + MIN_TRIM;
                }
            } catch (IOException e) {
                cacheFailed(e);
            }
        }
    }

    /** Returns new blobs with only some of the old ones, which is the one way to delete any. */
    static Blobs copy(Blobs old, Set<String> wanted) throws IOException {
        Blobs kept = new Blobs();
        for (String id : wanted) {
            if (old.has(id)) {
                kept.put(old.open(id), () -> id);
            }
        }
        return kept;
    }

    /** Throws unless the store itself holds every file of a version, which other replicas will have to read. */
    void verify(SkillVersion version) {
        eachBatch(version.content().files().all().values(), this::fetchIntoCache);
        List<String> paths = damagedPaths(version);
        if (!paths.isEmpty()) {
            throw new StateStoreException(damage(version, paths.get(0)), null);
        }
    }

    /** Opens a file that is not stored yet, by its hash. */
    interface Bytes {
        InputStream open(String hash) throws IOException;
    }

    /** Stores the files that the store lacks, or holds damaged. */
    void write(Collection<Manifest.File> files, Bytes bytes) {
        eachBatch(files, batch -> {
            Set<String> intact = Set.copyOf(readIntact(batch).keySet());
            StoreCall.run(store, () -> {
                Map<String, byte[]> missing = new HashMap<>();
                for (Manifest.File file : batch) {
                    if (!intact.contains(file.id())) {
                        byte[] content = new byte[Math.toIntExact(file.size())];
                        try (InputStream in = bytes.open(file.id())) {
                            in.readNBytes(content, 0, content.length);
                        }
                        missing.put(file.id(), content);
                    }
                }
                if (!missing.isEmpty()) {
                    store.writeFiles(missing);
                }
                return true;
            });
            batch.forEach(file -> setDamaged(file, false));
        });
    }

    private Map<String, byte[]> readIntact(List<Manifest.File> batch) {
        List<String> hashes = batch.stream().map(Manifest.File::id).toList();
        Map<String, byte[]> found = new HashMap<>(StoreCall.run(store, () -> store.readFiles(hashes)));
        found.entrySet().removeIf(file -> !file.getKey().equals(ContentDigest.sha256(file.getValue())));
        return found;
    }

    /** Reads files that the log names, and remembers which of them are damaged. */
    private Map<String, byte[]> fetch(List<Manifest.File> batch) {
        Map<String, byte[]> intact = readIntact(batch);
        batch.forEach(file -> setDamaged(file, !intact.containsKey(file.id())));
        return intact;
    }

    private void setDamaged(Manifest.File file, boolean isDamaged) {
        if (isDamaged ? damaged.putIfAbsent(file.id(), file) == null : damaged.remove(file.id()) != null) {
            onDamageChanged.run();
        }
    }

    /** Reads the damaged files again, in case they have been restored. */
    void recheck() {
        eachBatch(damaged.values(), this::fetch);
    }

    boolean hasDamage() {
        return !damaged.isEmpty();
    }

    /** Returns the files of a version that were found missing or changed when they were last read. */
    List<String> damagedPaths(SkillVersion version) {
        return version.content().files().all().entrySet().stream()
                .filter(file -> damaged.containsKey(file.getValue().id()))
                .map(Map.Entry::getKey)
                .toList();
    }

    static String damage(SkillVersion version, String path) {
        return "The stored bytes of " + Text.quote(path) + " in version " + version.number() + " of "
                + Text.quote(version.name())
                + " are missing or do not match their hash. Publish the same content again, or restore the repository.";
    }

    /** Hands over each distinct file once, in batches of a few hundred files or a few megabytes. */
    private void eachBatch(Collection<Manifest.File> files, Consumer<List<Manifest.File>> work) {
        Map<String, Manifest.File> distinct = new LinkedHashMap<>();
        files.forEach(file -> distinct.put(file.id(), file));
        Deque<Manifest.File> rest = new ArrayDeque<>(distinct.values());
        while (!rest.isEmpty()) {
            List<Manifest.File> batch = new ArrayList<>();
            long bytes = 0;
            do {
                bytes += rest.getFirst().size();
                batch.add(rest.removeFirst());
            } while (!rest.isEmpty()
                    && batch.size() < BATCH_FILES
                    && bytes + rest.getFirst().size() <= BATCH_BYTES);
            Lock turn = bytes > BATCH_BYTES ? large : new ReentrantLock();
            turn.lock();
            try {
                work.accept(batch);
            } finally {
                turn.unlock();
            }
        }
    }

    synchronized void close() {
        try (Blobs old = cache) {
            cache = null;
        } catch (IOException e) {
            RegistryLog.failure("The copy of published skills", "cannot be deleted", e);
        }
    }
}
