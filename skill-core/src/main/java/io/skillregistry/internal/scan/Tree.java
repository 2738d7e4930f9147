package io.skillregistry.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A root, or a folder in one, as it is at one load. */
public interface Tree {

    URI location();

    /** Returns the folder's own name. */
    String name();

    boolean exists() throws IOException;

    /** Returns the folders in it that are not hidden, sorted. */
    List<Tree> children() throws IOException;

    /** Returns a folder in it, which need not exist; empty if the path would leave this one. */
    Optional<Tree> child(String relativePath);

    /** Opens a plain file in it, if there is one. */
    Optional<InputStream> file(String relativePath) throws IOException;

    /** Returns the same tree, whose skills know it as their plugin's folder. */
    Tree asPlugin();

    /**
     * Finds the skills.
     *
     * @param seen the real folders that this load has scanned; they are skipped
     * @throws IOException if the tree as a whole cannot be scanned
     */
    Scan scan(ScanLimits limits, Set<Path> seen) throws IOException;

    /** Returns a value that changes when a ConfigMap or git-sync swaps the whole tree for another. */
    Object version() throws IOException;

    /** Returns whether its files may be read by several threads during a load. */
    boolean isParallel();
}
