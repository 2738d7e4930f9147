package io.skillregistry.internal.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stands for one state of a skill's files, and remembers what has been worked out about them. A reload keeps the same
 * object for as long as the files hold the same bytes, so a skill has changed exactly when this is another object.
 */
final class Content {

    /** A digest, with what it was worked out from. */
    record Digest(String skillFileHash, long filesStamp, String value) {}

    /** The checksum of SKILL.md when it was loaded. */
    final long checksum;

    /** How often its other files had changed by then. */
    final int fileChanges;

    volatile @Nullable List<String> files;
    volatile @Nullable Digest digest;

    Content(long checksum, int fileChanges) {
        this.checksum = checksum;
        this.fileChanges = fileChanges;
    }
}
