package io.skillregistry.git;

import java.io.IOException;

/** Says that a commit is past a limit. Fetching the same commit again cannot help. */
final class TooLarge extends IOException {

    TooLarge(String reason) {
        super(reason);
    }

    /** Returns how many things the heap has room for, if each may take so many bytes of it. */
    static long roomFor(int bytesEach) {
        return Runtime.getRuntime().maxMemory() / bytesEach;
    }

    static TooLarge bytes(String subject, long maxSize) {
        return new TooLarge(subject + " larger than " + maxSize + " bytes; remove large files, or raise max-size");
    }
}
