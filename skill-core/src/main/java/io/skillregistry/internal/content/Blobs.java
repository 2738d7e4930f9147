package io.skillregistry.internal.content;

import io.skillregistry.internal.runtime.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Files' bytes by id, outside the heap. They lie one after the other in one temporary file, which is many times quicker
 * to fill than a folder. That file loses its name as soon as it is open, so no other process can change it, a kill leaves
 * nothing behind, and it lasts until it is closed or this object is collected. Safe for any number of threads.
 */
public final class Blobs implements AutoCloseable {

    private record Place(long offset, long length) {}

    private final Map<String, Place> places = new ConcurrentHashMap<>();
    private final Scratch scratch = new Scratch();
    private final byte[] buffer = new byte[1 << 16];

    /** Not a channel, which one interrupted reader would close for all. Its lock guards its position. */
    private final RandomAccessFile file;

    private volatile long size;
    private volatile @Nullable Blobs successor;

    public Blobs() throws IOException {
        File named = scratch.folder().resolve("blobs").toFile();
        file = new RandomAccessFile(named, "rw");
        // Windows does not delete an open file.
        if (named.delete()) {
            scratch.close();
        }
    }

    /** Adds a stream's bytes under an id, which is asked for once they are read, and returns their number. */
    public long put(InputStream content, Supplier<String> id) throws IOException {
        return put(content, Long.MAX_VALUE, id);
    }

    /** Does the same with no more than the next so many bytes. */
    public synchronized long put(InputStream content, long most, Supplier<String> id) throws IOException {
        long end = size;
        for (int count;
                (count = content.readNBytes(buffer, 0, (int) Math.min(buffer.length, most - (end - size)))) > 0;
                end += count) {
            synchronized (file) {
                file.seek(end);
                file.write(buffer, 0, count);
            }
        }
        Place place = new Place(size, end - size);
        if (places.putIfAbsent(id.get(), place) == null) {
            size = end;
        }
        return place.length();
    }

    /** Returns a live view of the ids that it has. */
    public Set<String> ids() {
        return Collections.unmodifiableSet(places.keySet());
    }

    public boolean has(String id) {
        return places.containsKey(id);
    }

    /** Returns the bytes of all blobs together. */
    public long size() {
        return size;
    }

    public long size(String id) throws NoSuchFileException {
        return latest().place(id).length();
    }

    private Place place(String id) throws NoSuchFileException {
        Place place = places.get(id);
        if (place == null) {
            throw new NoSuchFileException(id);
        }
        return place;
    }

    /** Opens a blob. The stream holds nothing that needs closing. */
    public InputStream open(String id) throws IOException {
        long total = size(id);
        return new BulkInput() {
            private long done;

            @Override
            public long skip(long count) {
                long skipped = Math.max(0, Math.min(count, total - done));
                done += skipped;
                return skipped;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = (int) Math.min(length, total - done);
                readFully(id, done, bytes, offset, count);
                done += count;
                return count == 0 && length > 0 ? -1 : count;
            }
        };
    }

    private void readFully(String id, long start, byte[] bytes, int offset, int count) throws IOException {
        synchronized (file) {
            if (successor == null) {
                file.seek(place(id).offset() + start);
                file.readFully(bytes, offset, count);
                return;
            }
        }
        latest().readFully(id, start, bytes, offset, count);
    }

    private Blobs latest() {
        Blobs latest = this;
        while (latest.successor != null) {
            latest = latest.successor;
        }
        return latest;
    }

    /** Closes the file. Whoever still reads a blob gets it from the successor, if that has one with the same id. */
    public void replaceWith(Blobs next) throws IOException {
        synchronized (file) {
            successor = next;
        }
        close();
    }

    public byte[] read(String id) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(size(id))];
        open(id).readNBytes(bytes, 0, bytes.length);
        return bytes;
    }

    @Override
    public void close() throws IOException {
        try (scratch) {
            synchronized (file) {
                file.close();
            }
        }
    }
}
