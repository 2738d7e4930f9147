package io.skillregistry.publish;

import io.skillregistry.Manifest;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How large one upload may be: as a zip, and in the bytes and the files that are stored of it.
 *
 * @param zipCharset the code page of the names in a zip that states none; null refuses such names
 */
record UploadLimits(
        long zipBytes,
        long unpackedBytes,
        int files,
        @Nullable Charset zipCharset) {
    static final UploadLimits DEFAULT = new UploadLimits(30 << 20, 30 << 20, 1000, null);

    /** A repository holds much besides its skills, so reading it has wider bounds. */
    long readEntries() {
        return 1000 + 50L * files;
    }

    long readBytes() {
        return 8 * Math.min(unpackedBytes, Long.MAX_VALUE / 8);
    }

    /** Returns why so many files and bytes may not be stored, if so. */
    Optional<String> check(Collection<Manifest.File> stored) {
        return stored.size() > files
                ? Optional.of(exceeded("more than " + files + " files", "files"))
                : stored.stream().mapToLong(Manifest.File::size).sum() > unpackedBytes
                        ? Optional.of(exceeded("more than " + unpackedBytes + " bytes when unpacked", "unpacked-size"))
                        : Optional.empty();
    }

    static String exceeded(String what, String property) {
        return "The upload has " + what + ". Make it smaller, or raise the limit skills.limits.upload." + property
                + ".";
    }
}
