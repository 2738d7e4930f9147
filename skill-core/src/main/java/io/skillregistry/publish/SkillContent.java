package io.skillregistry.publish;

import io.skillregistry.SkillScope;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a version holds. All but its {@link #files()} is always on the heap, so a loop over many versions avoids those.
 *
 * @param name the skill's full name
 * @param digest see {@link SkillFiles#digest}
 * @param hash see {@link SkillFiles#hash}
 * @param source the id of the source that it came from; {@code ""} for an upload
 * @param revision what that source calls its content, such as a commit; {@code ""} for an upload
 * @param scope the scope that it has in that source; null for an upload
 * @param weight what it takes of a quota if none of its files is also in another version
 * @param list gives the files, perhaps from a {@link FileLists temporary file}; null once they are purged
 */
record SkillContent(
        String name,
        String digest,
        String hash,
        String source,
        String revision,
        @Nullable SkillScope scope,
        long weight,
        @Nullable Supplier<SkillFiles> list) {

    /** Each file of each version counts this much towards a quota besides its bytes, for its place in the history. */
    static final int BYTES_PER_LISTED_FILE = 1024;

    static SkillContent of(String name, SkillFiles files, String source, String revision, @Nullable SkillScope scope) {
        long weight = files.all().values().stream()
                .mapToLong(file -> BYTES_PER_LISTED_FILE + file.size())
                .sum();
        return new SkillContent(name, files.digest(), files.hash(), source, revision, scope, weight, () -> files);
    }

    static SkillContent uploaded(String name, SkillFiles files) {
        return of(name, files, "", "", null);
    }

    SkillFiles files() {
        return list == null ? SkillFiles.NONE : list.get();
    }

    SkillContent withList(@Nullable Supplier<SkillFiles> other) {
        return new SkillContent(name, digest, hash, source, revision, scope, other == null ? 0 : weight, other);
    }

    SkillContent purged() {
        return withList(null);
    }
}
