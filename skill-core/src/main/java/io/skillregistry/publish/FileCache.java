package io.skillregistry.publish;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * This replica's copy of the files that it has read from a database, so that a chat needs neither the database nor heap
 * for them. They lie one after the other in one temporary file, which is many times quicker to fill than a folder.
 */
final class FileCache {

    private record Place(long offset, int length) {}

    private final Map<String, Place> places = new HashMap<>();

    /** Not a channel, which one interrupted reader would close for all. */
    private @Nullable RandomAccessFile data;

    private @Nullable File undeleted;
    private long end;
    private boolean closed;

    synchronized boolean has(String hash) {
        return places.containsKey(hash);
    }

    synchronized Optional<byte[]> get(String hash) throws IOException {
        Place place = places.get(hash);
        if (place == null || data == null) {
            return Optional.empty();
        }
        byte[] bytes = new byte[place.length()];
        data.seek(place.offset());
        data.readFully(bytes);
        return Optional.of(bytes);
    }

    synchronized void put(String hash, byte[] bytes) throws IOException {
        if (closed || has(hash)) {
            return;
        }
        if (data == null) {
            File file = Files.createTempFile("skill-files-", ".tmp").toFile();
            data = new RandomAccessFile(file, "rw");
            // Except on Windows an open file can be deleted, and then not even a crash leaves it behind.
            undeleted = file.delete() ? null : file;
        }
        data.seek(end);
        data.write(bytes);
        places.put(hash, new Place(end, bytes.length));
        end += bytes.length;
    }

    synchronized void close() throws IOException {
        closed = true;
        places.clear();
        if (data != null) {
            data.close();
        }
        if (undeleted != null) {
            Files.deleteIfExists(undeleted.toPath());
        }
    }
}
