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
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Keeps the versions' lists of files and problems: the first few megabytes on the heap, and the rest in a temporary
 * file, so that no history is too long for the heap. Safe for any number of threads.
 */
final class FileLists {

    private static final long HEAP_BYTES = 16 << 20;

    /** About what one file, folder or problem takes on the heap besides its text. */
    private static final int ENTRY_BYTES = 250;

    private long onHeap;
    private @Nullable Blobs spilled;

    /** Returns the same content, which reads its files from the temporary file if the heap's share is full. */
    synchronized SkillContent keep(SkillContent content) {
        SkillFiles files = content.files();
        long entries =
                files.own().count() + files.shared().count() + files.problems().size();
        Stream<String> texts = Stream.concat(
                files.all().keySet().stream(), files.problems().stream().map(Problem::toString));
        long bytes = ENTRY_BYTES * entries + 2 * texts.mapToLong(String::length).sum();
        if (onHeap + bytes > HEAP_BYTES && content.list() != null) {
            try {
                String json = Json.writeLine(ContentJson.write(files, JsonNodeFactory.instance.objectNode()));
                Spilled list = new Spilled(ContentDigest.sha256(json.getBytes(UTF_8)));
                spilled = spilled != null ? spilled : new Blobs();
                spilled.put(new ByteArrayInputStream(json.getBytes(UTF_8)), () -> list.id);
                return content.withList(list);
            } catch (IOException e) {
                RegistryLog.failure(
                        "The temporary folder", "cannot keep a version's list of files, so it stays on the heap", null);
            }
        }
        onHeap += bytes;
        return content;
    }

    private final class Spilled implements Supplier<SkillFiles> {
        final String id;
        private volatile SoftReference<SkillFiles> cached = new SoftReference<>(null);

        Spilled(String id) {
            this.id = id;
        }

        @Override
        public SkillFiles get() {
            SkillFiles files = cached.get();
            if (files == null) {
                files = read(id);
                cached = new SoftReference<>(files);
            }
            return files;
        }
    }

    /** A version that has been purged or erased since its caller got it has no files. */
    private synchronized SkillFiles read(String id) {
        try {
            return spilled != null && spilled.has(id)
                    ? ContentJson.files(Json.readTree(new String(spilled.read(id), UTF_8)))
                    : SkillFiles.NONE;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Drops the lists of all other versions from the temporary file. */
    synchronized void retain(Stream<SkillVersion> versions) {
        if (spilled != null) {
            Set<String> ids = versions.map(version -> version.content().list() instanceof Spilled list ? list.id : "")
                    .collect(Collectors.toSet());
            try {
                Blobs old = spilled;
                spilled = StoredFiles.copy(old, ids);
                old.close();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private static StateStoreException failure(IOException e) {
        return new StateStoreException(
                "The temporary file with the versions' lists failed (" + Text.reason(e) + "). Check java.io.tmpdir.",
                e);
    }
}
