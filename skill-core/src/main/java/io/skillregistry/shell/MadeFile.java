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

    /** Returns its size in bytes when the request last changed it. */
    long size();

    /**
     * Opens the file; the caller closes the stream. An output is as its request left it. Any other file is as it is now, so
     * a later turn may have changed it, and this waits for a command that is running in the folder.
     *
     * @throws java.nio.file.NoSuchFileException if it has been deleted, cleaned up or replaced by a link
     */
    InputStream open() throws IOException;
}
