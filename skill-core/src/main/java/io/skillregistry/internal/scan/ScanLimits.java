package io.skillregistry.internal.scan;

import io.skillregistry.Problem;
import java.io.IOException;
import java.net.URI;

/** How far a root is scanned. */
public record ScanLimits(int depth, int folders) {

    public static final ScanLimits DEFAULT = new ScanLimits(12, 200_000);

    Problem tooDeep(URI folder) {
        return Problem.of(
                Problem.Severity.ERROR,
                folder,
                0,
                "The folder is more than " + depth
                        + " levels below its root, and was not scanned. Move it up, or raise the limit skills.limits.folder-depth.");
    }

    IOException tooManyFolders() {
        return new IOException("it has more than " + folders
                + " folders; use a narrower root, or raise the limit skills.limits.folders");
    }
}
