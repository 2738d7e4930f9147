package io.skillregistry.internal.search;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.BytesTermAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/**
 * Counts the terms of one document after another, on one thread. Analyzing is slow and most words repeat, so it cuts
 * text at ASCII punctuation, and remembers the terms of each piece by the piece's 64-bit hash.
 */
final class TermCounter {

    /** Past this many distinct terms it forgets them all, which bounds its memory. */
    private static final int MOST_TERMS = 500_000;

    private static final int NOT_ONE_TERM = -1;
    private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

    /** For each ASCII character that can be part of a word, its lower case; otherwise 0. */
    private static final char[] IN_WORD = new char[128];

    static {
        for (char c = 0; c < IN_WORD.length; c++) {
            IN_WORD[c] = Character.isLetterOrDigit(c) || "'#+._:".indexOf(c) >= 0 ? Character.toLowerCase(c) : 0;
        }
    }

    private final Words words;
    private final BytesRefHash terms = new BytesRefHash();

    // A piece has one slot in these arrays, and takes it over from any other. Nearly every piece is one term.
    private final long[] hashes;
    private final int[] onlyTerm;
    private final int[][] allTerms;

    private int[] countByTerm = new int[64];
    private int[] counted = new int[64];
    private int size;

    TermCounter(Words words, int documents) {
        this.words = words;
        int slots = Integer.highestOneBit(Math.min(Math.max(documents, 1), 512) * 1024);
        hashes = new long[slots];
        onlyTerm = new int[slots];
        allTerms = new int[slots][];
    }

    /** Adds the weight to a term's count for each time that it stands in the text. */
    void add(String text, int weight) throws IOException {
        char[] chars = text.toCharArray();
        int start = 0;
        long hash = 0;
        for (int i = 0; i <= chars.length; i++) {
            char c = inWord(chars, i);
            boolean endsSentence = (c == '.' || c == ':') && inWord(chars, i + 1) == 0;
            if (c != 0 && !endsSentence) {
                hash = (hash + c) * HASH_FACTOR;
                continue;
            }
            if (i > start) {
                count(text, start, i, hash, weight);
            }
            start = i + 1;
            hash = 0;
        }
    }

    private static char inWord(char[] text, int index) {
        return index >= text.length ? 0 : text[index] < IN_WORD.length ? IN_WORD[text[index]] : text[index];
    }

    private void count(String text, int start, int end, long hash, int weight) throws IOException {
        int slot = (int) (hash >>> 40) & (hashes.length - 1);
        if (hashes[slot] != hash || hash == 0) {
            analyze(text.substring(start, end), slot);
            hashes[slot] = hash;
        }
        if (onlyTerm[slot] != NOT_ONE_TERM) {
            count(onlyTerm[slot], weight);
        } else {
            for (int term : allTerms[slot]) {
                count(term, weight);
            }
        }
    }

    private void analyze(String piece, int slot) throws IOException {
        int[] ids = words.terms(piece).stream()
                .mapToInt(term -> terms.add(new BytesRef(term)))
                // Lucene's way of saying that it had the term already.
                .map(id -> id < 0 ? -id - 1 : id)
                .toArray();
        countByTerm = ArrayUtil.grow(countByTerm, terms.size());
        counted = ArrayUtil.grow(counted, terms.size());
        onlyTerm[slot] = ids.length == 1 ? ids[0] : NOT_ONE_TERM;
        if (ids.length != 1) {
            allTerms[slot] = ids;
        }
    }

    private void count(int term, int weight) {
        if (countByTerm[term] == 0) {
            counted[size++] = term;
        }
        countByTerm[term] += weight;
    }

    /** Counts a query, and once each the parts of names such as git:commit, which the analyzer keeps as one word. */
    void addQuery(String query) throws IOException {
        add(query, 1);
        int[] whole = new int[size];
        Arrays.setAll(whole, this::frequency);
        add(Words.apart(query), 1);
        for (int i = 0; i < size; i++) {
            countByTerm[counted[i]] = i < whole.length ? whole[i] : 1;
        }
    }

    /** Returns how many distinct terms the current document has. They are numbered in the order of their first use. */
    int size() {
        return size;
    }

    BytesRef term(int number) {
        return terms.get(counted[number], new BytesRef());
    }

    int frequency(int number) {
        return countByTerm[counted[number]];
    }

    void nextDocument() {
        while (size > 0) {
            countByTerm[counted[--size]] = 0;
        }
        if (terms.size() > MOST_TERMS) {
            terms.clear();
            terms.reinit();
            Arrays.fill(hashes, 0);
        }
    }

    /** Hands the current document's terms to the index, each once and with its count as its frequency. */
    TokenStream stream() {
        return new TokenStream() {
            private final BytesTermAttribute bytes = addAttribute(BytesTermAttribute.class);
            private final TermFrequencyAttribute frequency = addAttribute(TermFrequencyAttribute.class);
            private int next;

            @Override
            public boolean incrementToken() {
                if (next == size) {
                    return false;
                }
                bytes.setBytesRef(term(next));
                frequency.setTermFrequency(frequency(next++));
                return true;
            }
        };
    }
}
