package io.skillregistry.internal.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A skill's files, with a cheap way to tell that they are still the same.
 *
 * @param folders the folders that were listed; null if their times prove nothing, as with links or a fresh write
 * @param stamp of those folders' times
 */
public record Listing(List<String> files, @Nullable List<Path> folders, long stamp) {

    /** Returns true if the files are certainly the same, and false if only listing them again can tell. */
    public boolean isCurrent() {
        if (folders == null) {
            return false;
        }
        try {
            long now = 0;
            for (Path folder : folders) {
                now += Stamp.of(Files.readAttributes(folder, BasicFileAttributes.class));
            }
            return now == stamp;
        } catch (IOException e) {
            return false;
        }
    }
}
