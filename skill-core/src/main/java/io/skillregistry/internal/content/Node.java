package io.skillregistry.internal.content;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A path on disk or in a source. It may name a file, a folder, a link or nothing at all. Everything that scans or reads
 * skills is written against this interface, so the same rules hold wherever they come from.
 */
public interface Node {

    /** What a path names. {@code OTHER} is a pipe, a socket or a device. */
    enum Kind {
        FILE,
        FOLDER,
        LINK,
        OTHER
    }

    /**
     * What can be known about a path without opening it.
     *
     * @param size in bytes, or 0 if it is not known
     * @param stamp a number that changes when the file is written
     * @param modified the time of the last write in milliseconds, or 0 if it is not known
     */
    record Attributes(Kind kind, long size, long stamp, long modified) {

        /** Returns false if the file was written so recently that another write could leave its stamp as it is. */
        public boolean isSettled() {
            return Stamp.isSettled(modified);
        }
    }

    String name();

    /** Returns the whole path as text, to sort by and to find it again at the next load. */
    String path();

    boolean isExecutable();

    URI location();

    @Nullable
    Node parent();

    /** Returns a path below this one, by steps that {@link FileNames#split} accepted; empty if they cannot be spelled here. */
    Optional<Node> resolve(List<String> steps);

    /** Returns the entry of this folder with a name that any file system can spell. */
    Node child(String name);

    /** Returns the entry of this folder that has the other node's name, even a name that the locale cannot spell. */
    Node withNameOf(Node entry);

    /** Lists this folder, in no particular order. */
    List<Node> entries() throws IOException;

    /**
     * Describes the path itself, without following a link.
     *
     * @throws java.nio.file.NoSuchFileException if nothing is there
     */
    Attributes attributes() throws IOException;

    /** Returns what the path names after following links, or null if nothing is there. */
    @Nullable
    Kind kind() throws IOException;

    /** Returns whether anything is there, even a link that leads nowhere. */
    default boolean isPresent() throws IOException {
        return kind() != null;
    }

    /** Returns the path with every link in it resolved. */
    Node real() throws IOException;

    /** Returns whether this path is the folder or lies below it. It compares names only, and follows no link. */
    boolean isWithin(Node folder);

    InputStream open() throws IOException;
}
