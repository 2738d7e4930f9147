package io.skillregistry.internal.search;

import io.skillregistry.internal.search.Postings.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the terms of one document after another, on one thread. Analyzing is slow and most words repeat, so it cuts
 * text at ASCII punctuation, and remembers the terms of each piece by the piece's hash.
 */
final class TermCounter {

    /** For each ASCII character that can be part of a word, its lower case; otherwise 0. */
    private static final char[] IN_WORD = new char[128];

    static {
        for (char c = 0; c < IN_WORD.length; c++) {
            IN_WORD[c] = Character.isLetterOrDigit(c) || "'#+._:".indexOf(c) >= 0 ? Character.toLowerCase(c) : 0;
        }
    }

    private final SkillAnalyzer analyzer;
    private final Map<String, Term> terms = new HashMap<>();
    private final List<Term> counted = new ArrayList<>();

    // These arrays are the cache. A piece's hash picks its slot, and it replaces whatever piece was there.
    private final long[] hashes;
    private final Term[][] pieces;

    TermCounter(SkillAnalyzer analyzer, int documents) {
        this.analyzer = analyzer;
        int slots = Integer.highestOneBit(Math.min(Math.max(documents, 1), 1024) * 512);
        hashes = new long[slots];
        pieces = new Term[slots][];
    }

    /** Adds the weight to a term's count for each time that it stands in the text. */
    void add(String text, int weight) {
        char[] chars = text.toCharArray();
        int start = 0;
        long hash = 0;
        for (int i = 0; i <= chars.length; i++) {
            char c = inWord(chars, i);
            boolean endsSentence = (c == '.' || c == ':') && inWord(chars, i + 1) == 0;
            if (c != 0 && !endsSentence) {
                hash = Postings.hash(hash, c);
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

    private void count(String text, int start, int end, long hash, int weight) {
        int slot = (int) (hash >>> 40) & (hashes.length - 1);
        if (hashes[slot] != hash || pieces[slot] == null) {
            pieces[slot] = analyze(text.substring(start, end));
            hashes[slot] = hash;
        }
        for (Term term : pieces[slot]) {
            if (term.count == 0) {
                counted.add(term);
            }
            term.count += weight;
        }
    }

    private Term[] analyze(String piece) {
        List<String> texts = analyzer.terms(piece);
        Term[] found = new Term[texts.size()];
        for (int i = 0; i < found.length; i++) {
            found[i] = terms.computeIfAbsent(texts.get(i), Term::new);
        }
        return found;
    }

    /** Counts a query's terms. A name such as git:commit is one word to the analyzer, so its parts are added, once each. */
    static List<Term> ofQuery(SkillAnalyzer analyzer, String query) {
        TermCounter counter = new TermCounter(analyzer, 1);
        counter.add(query, 1);
        int[] whole = counter.counted.stream().mapToInt(term -> term.count).toArray();
        counter.add(SkillAnalyzer.splitNames(query), 1);
        for (int i = 0; i < counter.counted.size(); i++) {
            counter.counted.get(i).count = i < whole.length ? whole[i] : 1;
        }
        return counter.counted;
    }

    /** Ends the document of the skill at this position, and returns the sum of its counts. */
    long post(int skill) {
        long length = 0;
        for (Term term : counted) {
            term.post(skill);
            length += term.count;
            term.count = 0;
        }
        counted.clear();
        return length;
    }

    /** Returns every term of the documents so far. */
    Collection<Term> terms() {
        return terms.values();
    }
}
