package io.skillregistry.internal.search;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;

/**
 * Counts the terms of one text after another, on one thread. Analyzing is slow and most words repeat, so it cuts text at
 * ASCII punctuation, and caches the terms of each piece.
 */
final class TermCounter {

    private static final int MOST_CACHED = 100_000;

    private final SkillAnalyzer analyzer;
    private final Map<String, List<String>> cache = new HashMap<>();

    TermCounter(SkillAnalyzer analyzer) {
        this.analyzer = analyzer;
    }

    /** Adds the weight to a term's count for each time that it stands in the text. */
    void count(String text, int weight, Map<String, Integer> counts) {
        for (int i = 0, start = 0; i <= text.length(); i++) {
            boolean endsSentence =
                    isInWord(text, i) && (text.charAt(i) == '.' || text.charAt(i) == ':') && !isInWord(text, i + 1);
            if (!isInWord(text, i) || endsSentence) {
                if (cache.size() > MOST_CACHED) {
                    cache.clear();
                }
                for (String term : i > start
                        ? cache.computeIfAbsent(text.substring(start, i), analyzer::terms)
                        : List.<String>of()) {
                    counts.merge(term, weight, Integer::sum);
                }
                start = i + 1;
            }
        }
    }

    private static boolean isInWord(String text, int index) {
        char c = index < text.length() ? text.charAt(index) : ' ';
        return c > 127 || Character.isLetterOrDigit(c) || "'#+._:".indexOf(c) >= 0;
    }

    /** Counts a query's terms. A name such as git:commit is one word to the analyzer, so its parts are added, once each. */
    static Map<String, Integer> ofQuery(SkillAnalyzer analyzer, String query) {
        TermCounter counter = new TermCounter(analyzer);
        Map<String, Integer> counts = new HashMap<>();
        Map<String, Integer> parts = new HashMap<>();
        counter.count(query, 1, counts);
        counter.count(SkillAnalyzer.splitNames(query), 1, parts);
        parts.keySet().forEach(part -> counts.putIfAbsent(part, 1));
        return counts;
    }

    /** Returns each term once, with its count as its frequency. */
    static TokenStream tokens(Map<String, Integer> counts) {
        return new TokenStream() {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
            private final TermFrequencyAttribute frequency = addAttribute(TermFrequencyAttribute.class);
            private final Iterator<Map.Entry<String, Integer>> rest =
                    counts.entrySet().iterator();

            @Override
            public boolean incrementToken() {
                if (!rest.hasNext()) {
                    return false;
                }
                clearAttributes();
                Map.Entry<String, Integer> next = rest.next();
                term.append(next.getKey());
                frequency.setTermFrequency(next.getValue());
                return true;
            }
        };
    }
}
