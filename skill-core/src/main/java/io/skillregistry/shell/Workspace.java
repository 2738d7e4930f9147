package io.skillregistry.shell;

import io.skillregistry.shell.Listing.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collection;

/**
 * A working folder with its {@code /tmp} and its copy of the skills, locked until it is closed. A command holds the lock
 * while it runs, so whoever else holds it knows that no script is changing the files. No method follows a link.
 */
interface Workspace extends AutoCloseable {

    /** Returns what tells this folder from one that takes its place. */
    String id();

    /** Makes {@code /skills} hold these files and no others. Returns false if a skill was edited just now. */
    boolean show(SkillCopy skills) throws IOException;

    /** Runs a script as {@link Sandbox#run} does, on any thread. */
    Sandbox.Exit run(String script, OutputStream output) throws IOException, InterruptedException;

    /** Returns whether a running script must be stopped for the limit on disk, unless {@link #run} sees to that. */
    boolean isFull();

    /** Gives up a folder whose script did not stop. */
    void abandon();

    /** Completes the start-up, given a plain file that the first script made here. Throws if the sandbox is not fit. */
    void afterFirstScript(Entry made) throws IOException;

    Listing list() throws IOException;

    /** Opens a plain file. The stream outlasts the lock. */
    InputStream open(Entry file) throws IOException;

    /** Takes a draft to a path at which there is nothing or a plain file, and on the way to which there are only folders. */
    void write(String path, Path draft) throws IOException;

    void delete(Collection<Entry> entries) throws IOException;

    void truncate(Entry file, long size) throws IOException;

    @Override
    void close();
}
