package io.skillregistry.git;

import java.io.IOException;

/** Says that a commit is past a limit. Fetching the same commit again cannot help. */
final class TooLarge extends IOException {

    TooLarge(String reason) {
        super(reason);
    }

    static TooLarge bytes(String subject, long maxSize) {
        return new TooLarge(subject + " larger than " + maxSize + " bytes; remove large files, or raise max-size");
    }
}
