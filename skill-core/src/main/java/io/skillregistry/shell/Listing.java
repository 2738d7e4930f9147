package io.skillregistry.shell;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** What scripts have written, by its paths in the sandbox. A listing that would take too much heap ends early. */
final class Listing {

    /** Each entry counts as at least this much. */
    static final long BLOCK = 4096;

    /** What an entry takes of the budget for names, beside its path. */
    static final int ENTRY_OVERHEAD = 100;

    enum Kind {
        FILE,
        FOLDER,
        OTHER;

        /** Takes the mode that {@code stat} gives. */
        static Kind of(int mode) {
            return switch (mode >> 12) {
                case 8 -> FILE;
                case 4 -> FOLDER;
                default -> OTHER;
            };
        }
    }

    /**
     * One state of a file.
     *
     * @param location how its workspace finds it again, even if its name is not valid text
     */
    record Entry(Object location, Kind kind, long inode, long size, String modified) {}

    final Map<String, Entry> entries = new TreeMap<>();

    private final long disk;
    private long bytes;
    private long names;
    private boolean complete = true;

    Listing(long disk) {
        this.disk = disk;
    }

    /** Returns the most that the names in a folder may take. Empty files with long paths cost heap, and little disk. */
    static long budgetForNames(long disk) {
        return Math.max(4 << 20, disk / 64);
    }

    void add(String path, Entry entry) {
        if (!path.equals(Sandbox.OUTPUTS) || entry.kind() != Kind.FOLDER) {
            bytes += Math.max(BLOCK, entry.size());
        }
        names += ENTRY_OVERHEAD + path.length();
        entries.put(path, entry);
        complete &= names <= budgetForNames(disk);
    }

    boolean isComplete() {
        return complete;
    }

    /** What cannot be measured, such as folders nested too deep for a path, counts as too large. */
    void failed() {
        complete = false;
    }

    long bytes() {
        return bytes;
    }

    /** Returns whether that many more bytes fit, with a path of that length. */
    boolean hasRoom(long more, long moreNames) {
        // The kernel cuts a file off at the last whole kilobyte within the limit, which must count as too large.
        return complete && bytes + more <= disk - 1024 && names + moreNames <= budgetForNames(disk);
    }

    boolean isOverLimit() {
        return !hasRoom(0, 0);
    }

    /**
     * Makes room after a command met the limit, with the least loss: deletes what is new since this listing, and only if
     * that is not enough cuts earlier files back to their size. Returns what is left.
     */
    Listing restore(Workspace workspace, Listing after) throws IOException {
        Listing now = after;
        // A listing that ended early shows only a part of what has to go.
        for (int pass = 0; pass < 100; pass++) {
            Map<String, Entry> earlier = earlierStates(now);
            List<Entry> added = now.without(earlier.keySet());
            if (added.isEmpty() && !now.isOverLimit()) {
                return now;
            }
            workspace.delete(added);
            boolean changed = !added.isEmpty() || now.truncateTo(earlier, workspace);
            if (!changed && isOverLimit()) {
                // It was too full before, as after the limit was lowered. The model has to choose what goes.
                return now;
            } else if (!changed) {
                // Earlier files were only moved, to names that do not fit.
                workspace.delete(now.without(Set.of()));
            }
            now = workspace.list();
        }
        throw new IOException("A working folder that met skills.shell.disk could not be emptied");
    }

    /** Returns whether any file had grown. */
    private boolean truncateTo(Map<String, Entry> earlier, Workspace workspace) throws IOException {
        boolean grown = false;
        for (var old : earlier.entrySet()) {
            Entry file = requireNonNull(entries.get(old.getKey()));
            if (file.kind() == Kind.FILE && file.size() > old.getValue().size()) {
                workspace.truncate(file, old.getValue().size());
                grown = true;
            }
        }
        return grown;
    }

    /** Returns, by the paths of a later listing, what each was in this one. */
    private Map<String, Entry> earlierStates(Listing later) {
        Map<Long, String> byInode = new HashMap<>();
        later.entries.forEach((path, entry) -> byInode.put(entry.inode(), path));
        Map<String, Entry> earlier = new HashMap<>();
        entries.forEach((path, old) -> {
            String holder = byInode.getOrDefault(old.inode(), path);
            String now = wasMoved(old, later.entries.get(path), later.entries.get(holder)) ? holder : path;
            Entry entry = later.entries.get(now);
            if (entry != null && entry.kind() == old.kind()) {
                earlier.merge(now, old, BinaryOperator.maxBy(Comparator.comparingLong(Entry::size)));
            }
        });
        return earlier;
    }

    /**
     * A file that was moved is known by its inode. But a program that replaces a file frees its inode for any new one, so if
     * its path is still taken, only an unchanged file counts.
     */
    private static boolean wasMoved(Entry old, @Nullable Entry atItsPath, @Nullable Entry withItsInode) {
        return old.kind() == Kind.FILE
                && withItsInode != null
                && (atItsPath == null
                        || (atItsPath.inode() != old.inode()
                                && withItsInode.size() == old.size()
                                && withItsInode.modified().equals(old.modified())));
    }

    /** Returns the outermost entries that neither are nor hold one of these paths. */
    private List<Entry> without(Set<String> paths) {
        Set<String> kept = new HashSet<>(List.of(Sandbox.WORK, Sandbox.TMP));
        for (String path : paths) {
            for (String step = path; kept.add(step); ) {
                step = parent(step);
            }
        }
        List<Entry> rest = new ArrayList<>();
        entries.forEach((path, entry) -> {
            if (!kept.contains(path) && kept.contains(parent(path))) {
                rest.add(entry);
            }
        });
        return rest;
    }

    static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}
