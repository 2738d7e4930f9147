package io.skillregistry.internal.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.ContentDigest;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives the vector of a text, with a length of 1, and asks the model only for texts that it has not seen. */
public final class Embeddings {

    private static final int QUERIES_REMEMBERED = 256;

    private final Function<List<String>, List<float[]>> model;
    private final Path cacheDir;

    /** Recent queries by their hashes. What users type is never written to the disk. */
    private final Map<String, float[]> queries = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, float[]> eldest) {
            return size() > QUERIES_REMEMBERED;
        }
    });

    private volatile @Nullable VectorCache cache;
    private volatile int dimensions;

    public Embeddings(Function<List<String>, List<float[]>> model, Path cacheDir) {
        this.model = model;
        this.cacheDir = cacheDir;
    }

    public float[] ofQuery(String query) {
        String key = ContentDigest.sha256(query.getBytes(UTF_8));
        float[] vector = queries.get(key);
        if (vector == null) {
            vector = embed(List.of(query)).get(0);
            queries.put(key, vector);
        }
        return vector;
    }

    /** Returns a vector for each text, from the disk or from one call to the model. The tenant is {@code ""} for shared skills. */
    public List<float[]> ofSkills(String tenant, List<String> texts) {
        VectorCache disk = cache != null
                ? cache
                : new VectorCache(cacheDir, embed(List.of(VectorCache.SAMPLE)).get(0));
        cache = disk;
        Map<String, float[]> vectors = new HashMap<>();
        texts.forEach(text -> vectors.computeIfAbsent(text, key -> disk.get(tenant, text)));
        List<String> missing = texts.stream()
                .distinct()
                .filter(text -> !vectors.containsKey(text))
                .toList();
        List<float[]> fresh = missing.isEmpty() ? List.of() : embed(missing);
        for (int i = 0; i < fresh.size(); i++) {
            vectors.put(missing.get(i), fresh.get(i));
            disk.put(tenant, missing.get(i), fresh.get(i));
        }
        return texts.stream().map(text -> requireNonNull(vectors.get(text))).toList();
    }

    public void eraseTenant(String tenant) {
        VectorCache.erase(cacheDir, tenant);
    }

    /** Erases a tenant, unless this cache has been through the erasure of that number. */
    public void eraseTenantOnce(String tenant, long erasure) {
        VectorCache.eraseOnce(cacheDir, tenant, erasure);
    }

    /** Returns a vector for each text from one call to the model, and stores nothing. */
    public List<float[]> embed(List<String> texts) {
        List<float[]> vectors = model.apply(List.copyOf(texts));
        if (vectors.size() != texts.size()) {
            throw new IllegalStateException(
                    "The embedding model returned " + vectors.size() + " vectors for " + texts.size() + " texts.");
        }
        return vectors.stream().map(this::unit).toList();
    }

    private float[] unit(float[] vector) {
        float length = (float) Math.sqrt(dot(vector, vector));
        if (vector.length == 0 || !Float.isFinite(length)) {
            throw new IllegalStateException("The embedding model returned a vector that is empty or not finite.");
        }
        if (dimensions != 0 && vector.length != dimensions) {
            throw new IllegalStateException("The embedding model returned " + vector.length + " dimensions after "
                    + dimensions + ". If it is another model now, restart the application.");
        }
        dimensions = vector.length;
        float[] unit = new float[vector.length];
        for (int i = 0; i < unit.length && length > 0; i++) {
            unit[i] = vector[i] / length;
        }
        return unit;
    }

    /** Returns the dot product. It keeps four sums, so that the processor can work on them at the same time. */
    public static float dot(float[] a, float[] b) {
        float first = 0;
        float second = 0;
        float third = 0;
        float fourth = 0;
        int i = 0;
        for (; i < a.length - 3; i += 4) {
            first += a[i] * b[i];
            second += a[i + 1] * b[i + 1];
            third += a[i + 2] * b[i + 2];
            fourth += a[i + 3] * b[i + 3];
        }
        for (; i < a.length; i++) {
            first += a[i] * b[i];
        }
        return first + second + third + fourth;
    }
}
