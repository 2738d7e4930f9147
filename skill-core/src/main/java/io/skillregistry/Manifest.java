package io.skillregistry;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A tree of files without their bytes: one skill, or all that a {@link SkillSource} holds. Immutable. A path is names
 * joined by {@code /}. A changed copy shares what did not change, which lets the registry read only the difference.
 */
public final class Manifest {

    /** What a name in a folder stands for. */
    public sealed interface Entry {}

    /**
     * A file.
     *
     * @param id any text that changes when the bytes do, such as their hash
     * @param size in bytes, or 0 if it is not known
     */
    public record File(String id, long size, boolean executable) implements Entry {}

    /** A symbolic link, with its target as written. It never leads out of the source's manifest. */
    public record Link(String target) implements Entry {}

    /** A folder, such as a whole skill. */
    public record Folder(Manifest content) implements Entry {}

    /** Holds nothing. */
    public static final Manifest EMPTY = new Manifest(List.of(), List.of(), 0, 0, 0, 0);

    private final List<String> names;
    private final List<Entry> entries;
    private final long stamp;
    private final long size;
    private final long count;
    private final long links;

    private Manifest(List<String> names, List<Entry> entries, long stamp, long size, long count, long links) {
        this.names = names;
        this.entries = entries;
        this.stamp = stamp;
        this.size = size;
        this.count = count;
        this.links = links;
    }

    /** Returns a copy with these entries by path, and the folders that lead to them. Null removes one, and a folder that this empties. */
    public Manifest with(Map<String, ? extends @Nullable Entry> changes) {
        SortedMap<String, Map<String, @Nullable Entry>> byName = new TreeMap<>();
        changes.forEach((path, entry) -> {
            int end = (path + "/").indexOf('/');
            if (end == 0 || (path.startsWith(".") && path.substring(0, end).matches("\\.\\.?"))) {
                throw new IllegalArgumentException(
                        "A path in a manifest must be names joined by /, with no '.' or '..'.");
            }
            byName.computeIfAbsent(path.substring(0, end), name -> new HashMap<>(2))
                    .put(path.substring(Math.min(path.length(), end + 1)), entry);
        });
        List<String> newNames = new ArrayList<>(names.size() + byName.size());
        List<Entry> newEntries = new ArrayList<>(names.size() + byName.size());
        long[] totals = {stamp, size, count, links};
        int copied = 0;
        for (Map.Entry<String, Map<String, @Nullable Entry>> change : byName.entrySet()) {
            int found = Collections.binarySearch(names, change.getKey());
            int at = found < 0 ? -found - 1 : found;
            newNames.addAll(names.subList(copied, at));
            newEntries.addAll(entries.subList(copied, at));
            copied = found < 0 ? at : at + 1;
            Entry old = found < 0 ? null : entries.get(at);
            Entry entry = changed(old, change.getValue());
            count(change.getKey(), old, -1, totals);
            count(change.getKey(), entry, 1, totals);
            if (entry != null) {
                newNames.add(change.getKey());
                newEntries.add(entry);
            }
        }
        newNames.addAll(names.subList(copied, names.size()));
        newEntries.addAll(entries.subList(copied, names.size()));
        return new Manifest(List.copyOf(newNames), List.copyOf(newEntries), totals[0], totals[1], totals[2], totals[3]);
    }

    /** Applies the change to an entry itself, whose path is empty, and then those below it. */
    private static @Nullable Entry changed(@Nullable Entry old, Map<String, @Nullable Entry> changes) {
        Entry entry = changes.containsKey("") ? changes.remove("") : old;
        if (changes.isEmpty()) {
            return entry;
        }
        Manifest content = (entry instanceof Folder folder ? folder.content() : EMPTY).with(changes);
        return !content.names.isEmpty() ? new Folder(content) : entry instanceof Folder ? null : entry;
    }

    private static void count(String name, @Nullable Entry entry, int sign, long[] totals) {
        if (entry != null) {
            Manifest below = entry instanceof Folder folder ? folder.content() : EMPTY;
            totals[0] += sign * hash(name, stamp(entry));
            totals[1] += sign * (entry instanceof File file ? file.size() : below.size);
            totals[2] += sign * (1 + below.count);
            totals[3] += sign * (entry instanceof Link ? 1 : below.links);
        }
    }

    /** Returns a number that changes when the entry or anything below it does. It is no proof against forgery. */
    public static long stamp(Entry entry) {
        if (entry instanceof File file) {
            return hash(file.id(), file.executable() ? 1 : 2);
        }
        return entry instanceof Link link ? hash(link.target(), 3) : ((Folder) entry).content().stamp;
    }

    /** The 64-bit FNV-1a hash. A folder's stamp is the sum of its entries', which a weaker hash would let cancel out. */
    private static long hash(String text, long seed) {
        long hash = 0xcbf29ce484222325L * seed;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return hash ^ (hash >>> 29);
    }

    /** Returns what a path names, without following a link; null if nothing. The empty path names this whole folder. */
    public @Nullable Entry get(String path) {
        if (path.isEmpty()) {
            return new Folder(this);
        }
        int end = path.indexOf('/');
        int at = Collections.binarySearch(names, end < 0 ? path : path.substring(0, end));
        Entry entry = at < 0 ? null : entries.get(at);
        return end < 0
                ? entry
                : entry instanceof Folder folder ? folder.content().get(path.substring(end + 1)) : null;
    }

    /** Returns the names at the top, sorted. */
    public List<String> names() {
        return names;
    }

    /** Returns what each of {@link #names()} stands for. */
    public List<Entry> entries() {
        return entries;
    }

    /** Returns every entry of a kind, at any depth, by its path. */
    public <E extends Entry> SortedMap<String, E> all(Class<E> kind) {
        SortedMap<String, E> found = new TreeMap<>();
        collect("", kind, found);
        return found;
    }

    private <E extends Entry> void collect(String prefix, Class<E> kind, Map<String, E> found) {
        for (int i = 0; i < names.size(); i++) {
            if (kind.isInstance(entries.get(i))) {
                found.put(prefix + names.get(i), kind.cast(entries.get(i)));
            }
            if (entries.get(i) instanceof Folder folder) {
                folder.content().collect(prefix + names.get(i) + "/", kind, found);
            }
        }
    }

    /** Returns the bytes of all its files together. */
    public long size() {
        return size;
    }

    /** Returns the number of its files, links and folders, at any depth. */
    public long count() {
        return count;
    }

    /** Returns whether it holds a link, at any depth. */
    public boolean hasLinks() {
        return links > 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Manifest that
                        && stamp == that.stamp
                        && names.equals(that.names)
                        && entries.equals(that.entries));
    }

    @Override
    public int hashCode() {
        return Long.hashCode(stamp);
    }
}
