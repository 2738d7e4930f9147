package io.skillregistry.internal.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.load.FileChanges;
import io.skillregistry.internal.runtime.RegistryLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One model's vectors on disk, each in a file that is named by the SHA-256 of its text. Each tenant has files of its own,
 * so that they can be erased. Nothing else is ever removed, but the folder is safe to delete. Replicas may share it.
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

    /** A tenant's vector is in a folder for its text, where another tenant with the same text finds it. */
    private Path fileOf(String tenant, String text) {
        return tenant.isEmpty() ? file(folder, text) : file(file(folder.resolve("tenants"), text), tenant);
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> all = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return all.toList();
        }
    }

    /** Deletes a tenant's vectors from every model. */
    static void erase(Path root, String tenant) {
        try {
            for (Path model : list(root)) {
                for (Path text : list(model.resolve("tenants"))) {
                    if (Files.isDirectory(text)
                            && Files.deleteIfExists(file(text, tenant))
                            && list(text).isEmpty()) {
                        Files.deleteIfExists(text);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An empty file records each erasure, so that a later owner of the id does not lose its vectors at every start. */
    static void eraseOnce(Path root, String tenant, long erasure) {
        Path done = file(root.resolve("erased"), erasure + " " + tenant);
        try {
            if (Files.isDirectory(root) && !Files.exists(done)) {
                erase(root, tenant);
                Files.createDirectories(done.resolveSibling(""));
                Files.write(done, new byte[0]);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A tenant that takes another's vector keeps a copy, so that erasing either leaves the other's. */
    float @Nullable [] get(String tenant, String text) {
        Path own = fileOf(tenant, text);
        float[] vector = read(own);
        if (vector != null || tenant.isEmpty()) {
            return vector;
        }
        try {
            vector = read(list(own.resolveSibling("")).stream().findFirst().orElse(file(folder, text)));
        } catch (IOException erasedMeanwhile) {
            return null;
        }
        if (vector != null) {
            put(tenant, text, vector);
        }
        return vector;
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
            Files.createDirectories(fileOf(tenant, text).resolveSibling(""));
            Files.write(fileOf(tenant, text), content.array());
        } catch (IOException e) {
            if (!warned) {
                warned = true;
                RegistryLog.failure(
                        "Vectors",
                        "cannot be kept in " + folder
                                + ", so each start embeds every skill again. Set skills.search.cache-dir to a writable folder.",
                        e);
            }
        }
    }
}
