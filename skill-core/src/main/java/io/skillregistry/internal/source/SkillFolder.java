package io.skillregistry.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One skill's folder. It holds no real path and no handle, so it follows a link that is swapped later. */
public interface SkillFolder {

    /** Returns what identifies it within its root, from one load to the next. */
    Object key();

    /** Returns where its SKILL.md is. */
    URI location();

    String name();

    /** Returns the steps from its root to it, which order twins. */
    List<String> steps();

    InputStream openSkillFile() throws IOException;

    /** Refuses a SKILL.md that has become a pipe since the scan: opening it would never return. */
    default void checkSkillFile() throws IOException {}

    /** Returns whether SKILL.md is a link to what {@link #open} would refuse, and so could be any file of the machine. */
    boolean leavesRoot() throws IOException;

    /** Lists the files that {@link #open} serves, sorted, without SKILL.md. */
    Listing list() throws IOException;

    /** Opens a file by steps that {@link Names#steps} accepted. */
    InputStream open(List<String> steps) throws IOException;

    Optional<Path> directory();

    /** Returns its plugin's folder, or its own if it is in no plugin. */
    Optional<Path> pluginDirectory();
}
