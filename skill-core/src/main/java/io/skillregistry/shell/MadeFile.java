package io.skillregistry.shell;

import java.io.IOException;
import java.io.InputStream;

/** A plain file that a request's commands made or changed in the working folder. A link is never one. */
public interface MadeFile {

    /** Returns its {@code /}-separated path from the working folder. A script chose it, so treat it as a user's text. */
    String path();

    /** Returns whether it is in {@link Sandbox#OUTPUTS}, and so a result for the user. */
    default boolean isOutput() {
        return (Sandbox.WORK + "/" + path()).startsWith(Sandbox.OUTPUTS + "/");
    }

    /** Returns its size in bytes when the request's last command ended. */
    long size();

    /**
     * Opens the file as it is now; the caller closes the stream. Do so soon after the request, because a later turn may
     * change the file. If a command is running in the folder, this waits for it.
     *
     * @throws java.nio.file.NoSuchFileException if it has been deleted, cleaned up or replaced by a link
     */
    InputStream open() throws IOException;
}
