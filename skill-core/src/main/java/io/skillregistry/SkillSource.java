package io.skillregistry;

import io.skillregistry.internal.source.StringSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/**
 * Supplies skills from somewhere other than a folder: a database, an object store, strings in a test. A source is a
 * flat list of files, read by the same rules as a root of its scope.
 *
 * <p>Any thread may call it, several at once. If a call throws, the registry reports an {@code ERROR} and keeps the
 * source's last good skills.
 */
public interface SkillSource {

    /**
     * Returns every file's {@code /}-separated path, such as {@code pdf/SKILL.md}, with its version: any text that
     * changes when the content does. Called at each load and reload.
     *
     * @throws java.nio.file.NotDirectoryException to say that the place does not exist, which is only a warning
     */
    Map<String, String> list() throws IOException;

    /** Opens a file that {@link #list()} named. The caller closes it. */
    InputStream open(String path) throws IOException;

    /** Returns the scope of its skills. A {@code TENANT} source is read only through {@link #forTenant}. */
    default SkillScope scope() {
        return SkillScope.PROJECT;
    }

    /** Returns the URI that its files' paths are appended to, in locations and messages. */
    default URI location() {
        return URI.create("source:/");
    }

    /** Returns one tenant's own skills, if it has any. Asked only of a source whose scope is {@code TENANT}. */
    default Optional<SkillSource> forTenant(String tenant) {
        return Optional.empty();
    }

    /** Returns a source of text files by path. The map is read again at each reload. */
    static SkillSource of(SkillScope scope, Map<String, String> files) {
        return new StringSource(scope, files);
    }
}
