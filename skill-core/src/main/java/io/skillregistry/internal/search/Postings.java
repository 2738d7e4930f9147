package io.skillregistry.internal.search;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.function.IntUnaryOperator;

/**
 * For each term, the skills that have it and how often. It is immutable. It is three plain arrays rather than a Lucene
 * index, because writing that index takes as long as all the rest of a build, for features that ranking does not use. With Lucene's index and scorer,
 * a query also took over twenty times as long, and its rounded lengths cost 0.012 of recall.
 */
final class Postings {

    static final Postings EMPTY = new Postings(new long[0], new int[1], new int[0]);

    /** An entry is one int: a skill's position, then a frequency in this many low bits. Higher frequencies are capped. */
    private static final int FREQUENCY_BITS = 10;

    private static final int HIGHEST_FREQUENCY = (1 << FREQUENCY_BITS) - 1;

    /** The hashes of the terms, sorted. */
    private final long[] keys;

    /** Where each term's entries start, and where the last one's end. */
    private final int[] starts;

    private final int[] entries;

    /** A term while text is being counted, with the entries that have been collected for it. */
    static final class Term {
        final String text;
        private final long key;

        /** Its weighted count in the current document. */
        int count;

        private int[] entries = new int[1];
        private int size;

        Term(String text) {
            this.text = text;
            long hash = 0;
            for (int i = 0; i < text.length(); i++) {
                hash = hash(hash, text.charAt(i));
            }
            key = hash;
        }

        /** Enters its count for a skill. */
        void post(int skill) {
            if (size == entries.length) {
                entries = Arrays.copyOf(entries, 2 * size);
            }
            entries[size++] = entry(skill, count);
        }
    }

    private Postings(long[] keys, int[] starts, int[] entries) {
        this.keys = keys;
        this.starts = starts;
        this.entries = entries;
    }

    /** Adds a character to a 64-bit hash. Two words hardly ever share one, so only the hash of a word is kept. */
    static long hash(long hash, char next) {
        return (hash + next) * 0x9E3779B97F4A7C15L;
    }

    private static int entry(int skill, int frequency) {
        return skill << FREQUENCY_BITS | Math.min(frequency, HIGHEST_FREQUENCY);
    }

    static int skill(int entry) {
        return entry >>> FREQUENCY_BITS;
    }

    static int frequency(int entry) {
        return entry & HIGHEST_FREQUENCY;
    }

    int[] entries(Term term) {
        int found = Arrays.binarySearch(keys, term.key);
        return found < 0 ? new int[0] : Arrays.copyOfRange(entries, starts[found], starts[found + 1]);
    }

    /**
     * Returns these postings together with those of the given terms.
     *
     * @param moved gives the new position of a skill of these postings, or -1 to drop it
     */
    Postings merge(IntUnaryOperator moved, Collection<Term> terms) {
        Term[] added = terms.toArray(Term[]::new);
        Arrays.sort(added, Comparator.comparingLong(term -> term.key));
        long[] newKeys = new long[keys.length + added.length];
        int[] newStarts = new int[newKeys.length + 1];
        int[] newEntries = new int
                [entries.length + terms.stream().mapToInt(term -> term.size).sum()];
        int count = 0;
        int size = 0;
        for (int old = 0, next = 0; old < keys.length || next < added.length; ) {
            boolean oldIsFirst = next == added.length || (old < keys.length && keys[old] <= added[next].key);
            long key = oldIsFirst ? keys[old] : added[next].key;
            if (oldIsFirst) {
                size = copy(old++, moved, newEntries, size);
            }
            if (next < added.length && added[next].key == key) {
                Term term = added[next++];
                System.arraycopy(term.entries, 0, newEntries, size, term.size);
                size += term.size;
            }
            if (size > newStarts[count]) {
                newKeys[count++] = key;
                newStarts[count] = size;
            }
        }
        return new Postings(
                Arrays.copyOf(newKeys, count),
                Arrays.copyOf(newStarts, count + 1),
                size == newEntries.length ? newEntries : Arrays.copyOf(newEntries, size));
    }

    private int copy(int term, IntUnaryOperator moved, int[] target, int from) {
        int end = from;
        for (int i = starts[term]; i < starts[term + 1]; i++) {
            int skill = moved.applyAsInt(skill(entries[i]));
            if (skill >= 0) {
                target[end++] = entry(skill, frequency(entries[i]));
            }
        }
        return end;
    }
}
