package io.skillregistry.shell;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** A plain file that a request's commands made or changed in the working folder. A link is never one. */
public final class MadeFile {

    private final WorkingFolder folder;
    private final Path path;
    private final long size;

    MadeFile(WorkingFolder folder, Path path, long size) {
        this.folder = folder;
        this.path = path;
        this.size = size;
    }

    /** Returns its {@code /}-separated path from the working folder. A script chose it, so treat it as a user's text. */
    public String path() {
        return path.toString();
    }

    /** Returns its size in bytes when the request's last command ended. */
    public long size() {
        return size;
    }

    /**
     * Opens the file as it is now; the caller closes the stream. Do so soon after the request, because a later turn may
     * change the file. If a command is running in the folder, this waits for it.
     *
     * @throws java.nio.file.NoSuchFileException if it has been deleted, cleaned up or replaced by a link
     */
    public InputStream open() throws IOException {
        return folder.open(path);
    }

    @Override
    public String toString() {
        return path + " (" + size + " bytes)";
    }
}
