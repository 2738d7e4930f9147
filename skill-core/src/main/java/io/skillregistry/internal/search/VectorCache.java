package io.skillregistry.internal.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.load.FileChanges;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One model's vectors on disk, each in a file that is named by the SHA-256 of its text. Each tenant's are in a folder of their own, so that they can be erased. Replicas may share the folder.
 * A file that is missing or damaged only means that its text is embedded again.
 */
final class VectorCache {

    /**
     * A model is recognized by its vector for this text. Its name would not do: an {@code EmbeddingModel} need not give
     * one, and a provider can put another model behind the same name.
     */
    static final String SAMPLE = "Write a report on the data in this file, and review the code.";

    /** A hosted model's vectors for one text differ a little from call to call. */
    private static final double SAME_MODEL_DISTANCE = 0.005;

    private final Path folder;
    private final int dimensions;
    private boolean warned;

    /** Finds the folder of the model that gave this vector for the sample, or starts one. */
    VectorCache(Path root, float[] sample) {
        dimensions = sample.length;
        Path fresh = root.resolve(ContentDigest.sha256(bytes(sample)).substring(0, 16));
        Path found;
        try (Stream<Path> models = Files.list(root)) {
            found = models.sorted()
                    .filter(model -> isNear(read(file(model, SAMPLE)), sample))
                    .findFirst()
                    .orElse(fresh);
        } catch (IOException noFolderYet) {
            found = fresh;
        }
        folder = found;
        if (get("", SAMPLE) == null) {
            put("", SAMPLE, sample);
        }
    }

    private static boolean isNear(float @Nullable [] stored, float[] sample) {
        return stored != null
                && Embeddings.dot(stored, stored) + Embeddings.dot(sample, sample) - 2 * Embeddings.dot(stored, sample)
                        < SAME_MODEL_DISTANCE;
    }

    private static Path file(Path model, String text) {
        return model.resolve(ContentDigest.sha256(text.getBytes(UTF_8)));
    }

    private static byte[] bytes(float[] vector) {
        ByteBuffer buffer = ByteBuffer.allocate(vector.length * Float.BYTES);
        buffer.asFloatBuffer().put(vector);
        return buffer.array();
    }

    private static Path folderOf(String tenant, Path model) {
        return tenant.isEmpty() ? model : model.resolve("tenant-" + ContentDigest.sha256(tenant.getBytes(UTF_8)));
    }

    /** Deletes a tenant's vectors from every model. */
    static void erase(Path root, String tenant) {
        try (Stream<Path> models = Files.isDirectory(root) ? Files.list(root) : Stream.empty()) {
            for (Path model : models.filter(Files::isDirectory).toList()) {
                Scratch.delete(folderOf(tenant, model));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    float @Nullable [] get(String tenant, String text) {
        return read(file(folderOf(tenant, folder), text));
    }

    private float @Nullable [] read(Path file) {
        int size = dimensions * Float.BYTES;
        try {
            ByteBuffer stored = ByteBuffer.wrap(Files.readAllBytes(file));
            if (stored.capacity() != size + Long.BYTES
                    || stored.getLong(size) != FileChanges.checksum(Arrays.copyOf(stored.array(), size))) {
                return null;
            }
            float[] vector = new float[dimensions];
            stored.asFloatBuffer().get(vector);
            return vector;
        } catch (IOException absent) {
            return null;
        }
    }

    void put(String tenant, String text, float[] vector) {
        byte[] numbers = bytes(vector);
        ByteBuffer content =
                ByteBuffer.allocate(numbers.length + Long.BYTES).put(numbers).putLong(FileChanges.checksum(numbers));
        try {
            Files.write(file(Files.createDirectories(folderOf(tenant, folder)), text), content.array());
        } catch (IOException e) {
            if (!warned) {
                warned = true;
                RegistryLog.get()
                        .log(
                                System.Logger.Level.WARNING,
                                "Vectors cannot be kept in " + folder
                                        + ", so each start embeds every skill again. Set skills.search.cache-dir to a writable folder.",
                                e);
            }
        }
    }
}
