package io.skillregistry.shell;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where the working folders live: on this machine or in pods. Safe for any number of threads. */
interface Workspaces {

    /**
     * Whose folder it is.
     *
     * @param request "" for a conversation's folder, and otherwise unique
     */
    record Owner(@Nullable String tenant, @Nullable String conversation, String request) {

        /** Returns a new folder's key, which is deleted with this one's conversation and tenant. */
        Owner another() {
            return new Owner(tenant, conversation, UUID.randomUUID().toString());
        }
    }

    /** A failure with advice for the model. The message is for the operator. */
    final class Unavailable extends IOException {

        final String advice;

        Unavailable(String advice, String cause, @Nullable Throwable e) {
            super(cause, e);
            this.advice = advice;
        }
    }

    /**
     * Takes a folder's lock, on the calling thread.
     *
     * @param create whether to make the folder if there is none
     * @return nothing if a command held it for longer than the patience
     * @throws java.nio.file.NoSuchFileException if there is none, and none is to be made
     */
    Optional<? extends Workspace> open(Owner key, boolean create, Duration patience) throws IOException;

    /** Does the same for work other than a command, which waits for a command and for one more in the queue. */
    default Workspace require(Owner key, boolean create, ShellSettings settings) throws IOException {
        return open(key, create, settings.timeout.multipliedBy(2))
                .orElseThrow(() -> new IOException("Commands keep running in the working folder"));
    }

    /** Returns the {@link Workspace#id} of a folder, or "" if there is none. */
    String id(Owner key) throws IOException;

    void delete(Owner key) throws IOException;

    void deleteTenant(String tenant) throws IOException;

    /** Deletes the folders that are too old, and those that have to make room. */
    void cleanUp() throws IOException;
}
