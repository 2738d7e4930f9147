package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.SkillScope;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a version holds: a summary that is always on the heap, and a way to the rest. */
record StoredContent(Summary summary, Supplier<SkillContent> content, Reader reader) {

    /** What lists and rules need of each version. The counts are of its stored files, and are 0 after a purge. */
    record Summary(
            String name,
            String digest,
            String contentHash,
            @Nullable SkillScope scope,
            String source,
            String revision,
            long files,
            long bytes) {

        static Summary of(SkillContent content) {
            return new Summary(
                    content.name(),
                    content.digest(),
                    content.contentHash(),
                    content.scope(),
                    content.source(),
                    content.revision(),
                    content.files().size(),
                    content.manifest().size() + content.shared().size());
        }
    }

    /** Reads one file of a version. The path is for messages. */
    interface Reader {
        byte[] read(SkillVersion version, String path, Manifest.File file);
    }

    static final Reader NO_BYTES = (version, path, file) -> {
        throw new IllegalStateException("The files of " + version + " are not stored.");
    };

    static StoredContent of(SkillContent content, Reader reader) {
        return new StoredContent(Summary.of(content), () -> content, reader);
    }

    /** Returns what is left after a purge. */
    static StoredContent purged(Summary old) {
        SkillContent empty = new SkillContent(
                old.name(),
                "purged",
                Manifest.EMPTY,
                List.of(),
                Manifest.EMPTY,
                "",
                old.scope(),
                old.source(),
                old.revision());
        return new StoredContent(
                new Summary(
                        old.name(), old.digest(), old.contentHash(), old.scope(), old.source(), old.revision(), 0, 0),
                () -> empty,
                NO_BYTES);
    }
}
