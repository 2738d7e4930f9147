package io.skillregistry.internal.content;

import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Tells from a file's attributes whether it was written. */
public final class Stamp {

    /** The coarsest step of a modification time, on FAT and some network mounts. */
    private static final long SETTLE_MILLIS = 2000;

    private Stamp() {}

    public static long of(BasicFileAttributes file) {
        return (file.lastModifiedTime().to(TimeUnit.NANOSECONDS) * 1_000_003 + file.size()) * 1_000_003
                + Objects.hashCode(file.fileKey());
    }

    /** Returns false if it was written so recently that another write could leave its stamp as it is. */
    public static boolean isSettled(BasicFileAttributes file) {
        return isSettled(file.lastModifiedTime().toMillis());
    }

    static boolean isSettled(long modifiedMillis) {
        return Math.abs(System.currentTimeMillis() - modifiedMillis) > SETTLE_MILLIS;
    }
}
