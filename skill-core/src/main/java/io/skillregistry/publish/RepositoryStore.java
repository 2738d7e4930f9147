package io.skillregistry.publish;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Keeps a repository's data: a log of entries numbered from 1, and files by their hashes. A hash is the hex SHA-256 of
 * the bytes. A store need not understand or check either, since the repository does that.
 *
 * <p>Any thread may call it, several at once, and replicas may share what it stores. What a call has written must be
 * durable when it returns, and a reader must never see a part of an entry or of a file.
 */
public interface RepositoryStore {

    /**
     * Returns the entries that follow one, in order; the number 0 stands for the start. It may stop after a few megabytes, since it is asked again until there are none. It is called at each poll, and
     * should be cheap when there are none.
     *
     * @return empty if the log has no entry with this number and hash, as after a restore from a backup
     */
    Optional<List<byte[]>> entriesAfter(long number, String hash) throws IOException;

    /** Adds the entry that follows the last one. Returns false, and changes nothing, if its number is not the next. */
    boolean append(long number, String hash, byte[] entry) throws IOException;

    /** Returns those of the files that it has. The repository asks for a few hundred or a few megabytes at a time. */
    Map<String, byte[]> readFiles(Collection<String> hashes) throws IOException;

    /** Stores files by their hashes, in place of any bytes that it has under them. */
    void writeFiles(Map<String, byte[]> files) throws IOException;

    /** A copy of an entry, and its number. */
    @SuppressWarnings("ArrayRecordComponent") // Copies are never compared.
    record Head(long number, byte[] entry) {}

    /** Returns the entry that was appended last, from a copy beside the log. Only that can show that the log lost its end. */
    default Optional<Head> head() throws IOException {
        return Optional.empty();
    }

    /** Returns whether it implements {@link #appendAndErase}. If not, no version can be purged. */
    default boolean canErase() {
        return false;
    }

    /**
     * Like {@link #append}, but first replaces entries and deletes files, with no other append in between. A crash may
     * leave that partly done, if it goes through the entries in the order given and adds the new one last.
     *
     * @param replacements the new bytes of entries by their numbers, which get the hashes of those bytes
     * @param keep says by its hash whether a file stays
     */
    default boolean appendAndErase(
            long number, String hash, byte[] entry, Map<Long, byte[]> replacements, Predicate<String> keep)
            throws IOException {
        throw new UnsupportedOperationException("It cannot erase.");
    }

    /** Returns where the data is kept, for messages and health. It must hold no secret. */
    String description();
}
