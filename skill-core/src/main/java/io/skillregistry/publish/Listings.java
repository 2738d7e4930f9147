package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Keeps the versions' lists of files and problems: the first few megabytes on the heap, and the rest in a temporary file,
 * so that no history is too long for the heap. Safe for any number of threads.
 */
final class Listings {

    private static final long HEAP_BYTES = 16 << 20;

    /** About what one file, folder or problem takes on the heap besides its text. */
    private static final int ENTRY_BYTES = 250;

    private final StoredContent.Reader reader;
    private long onHeap;
    private @Nullable Blobs spilled;

    Listings(StoredContent.Reader reader) {
        this.reader = reader;
    }

    synchronized StoredContent keep(SkillContent content) {
        long bytes = ENTRY_BYTES
                        * (content.manifest().count()
                                + content.shared().count()
                                + content.problems().size())
                + 2
                        * Stream.concat(
                                        content.files().keySet().stream(),
                                        content.problems().stream().map(Problem::toString))
                                .mapToLong(String::length)
                                .sum();
        if (onHeap + bytes > HEAP_BYTES) {
            try {
                byte[] json = Json.writeLine(ContentJson.write(content, JsonNodeFactory.instance.objectNode()))
                        .getBytes(UTF_8);
                Spilled place = new Spilled(ContentDigest.sha256(json), StoredContent.Summary.of(content));
                spilled = spilled != null ? spilled : new Blobs();
                spilled.put(new ByteArrayInputStream(json), () -> place.id);
                return new StoredContent(place.summary, place, reader);
            } catch (IOException e) {
                RegistryLog.failure(
                        "The temporary folder", "cannot keep a version's list of files, so it stays on the heap", null);
            }
        }
        onHeap += bytes;
        return StoredContent.of(content, reader);
    }

    private final class Spilled implements Supplier<SkillContent> {

        final String id;
        final StoredContent.Summary summary;
        private volatile SoftReference<SkillContent> recent = new SoftReference<>(null);

        Spilled(String id, StoredContent.Summary summary) {
            this.id = id;
            this.summary = summary;
        }

        @Override
        public SkillContent get() {
            SkillContent content = recent.get();
            if (content == null) {
                content = read(id).map(json -> ContentJson.read(Json.readTree(json)))
                        .orElseGet(StoredContent.purged(summary).content());
                recent = new SoftReference<>(content);
            }
            return content;
        }
    }

    /** Is empty for a version that has been purged or erased since its caller got it. */
    private synchronized Optional<String> read(String id) {
        try {
            return spilled != null && spilled.has(id)
                    ? Optional.of(new String(spilled.read(id), UTF_8))
                    : Optional.empty();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Drops the lists of all other versions from the temporary file. */
    synchronized void retain(Stream<SkillVersion> versions) {
        try {
            if (spilled != null) {
                Blobs old = spilled;
                spilled = StoredFiles.copy(
                        old,
                        versions.flatMap(version -> version.stored().content() instanceof Spilled place
                                        ? Stream.of(place.id)
                                        : Stream.empty())
                                .collect(Collectors.toSet()));
                old.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static StateStoreException failure(IOException e) {
        return new StateStoreException(
                "The temporary file with the versions' lists failed (" + Text.reason(e) + "). Check java.io.tmpdir.",
                e);
    }
}
