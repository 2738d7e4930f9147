package io.skillregistry.internal.search;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.catalog.Definition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * Scores by BM25 straight from the postings. A Lucene query would stop at 1,024 terms and would count deleted documents,
 * so that two replicas with the same skills could rank them differently.
 */
final class Ranking {

    /** Higher than the usual 1.2, because a word of the name counts twenty times and must not saturate at once. */
    private static final float K1 = 6f;

    private final List<Index.Version> versions;
    private final List<Index.@Nullable Indexed> documents = new ArrayList<>();
    private final float[] scores;
    private final float[] norms;
    private final int[] hits;
    private final int[] frequencies;
    private final int live;

    private Ranking(List<Index.Version> versions) {
        this.versions = versions;
        versions.forEach(version -> documents.addAll(version.documents()));
        scores = new float[documents.size()];
        norms = new float[documents.size()];
        hits = new int[documents.size()];
        frequencies = new int[documents.size()];
        live = versions.stream()
                .mapToInt(version -> version.catalog().all().size())
                .sum();
        float average = Math.max(
                1f, versions.stream().mapToLong(Index.Version::totalLength).sum() / (float) Math.max(1, live));
        for (int i = 0; i < norms.length; i++) {
            Index.Indexed document = documents.get(i);
            // BM25's b is 1: a long skill is a wordy one, not one on more subjects.
            norms[i] = document == null ? -1 : K1 * document.length() / average;
        }
    }

    static List<Definition> best(List<Index.Version> versions, String query, int limit, Predicate<Definition> wanted)
            throws IOException {
        Map<String, Integer> terms = new TreeMap<>();
        Words.count(query, 1, terms);
        Map<String, Integer> parts = new HashMap<>();
        Words.count(Words.apart(query), 1, parts);
        parts.keySet().forEach(part -> terms.putIfAbsent(part, 1));
        Ranking ranking = new Ranking(versions);
        ranking.score(terms);
        return ranking.top(limit, wanted);
    }

    private void score(Map<String, Integer> terms) throws IOException {
        Map<Integer, TermsEnum> segments = new LinkedHashMap<>();
        int offset = 0;
        for (Index.Version version : versions) {
            for (LeafReaderContext leaf : version.reader().leaves()) {
                Terms text = leaf.reader().terms(Index.TEXT);
                if (text != null) {
                    segments.put(offset + leaf.docBase, text.iterator());
                }
            }
            offset += version.documents().size();
        }
        for (Map.Entry<String, Integer> term : terms.entrySet()) {
            int count = gather(new BytesRef(term.getKey()), segments);
            // A word that a long task repeats matters more, but not in proportion.
            float weight =
                    (float) ((1 + Math.log(term.getValue())) * Math.log(1 + (live - count + 0.5) / (count + 0.5)));
            for (int i = 0; i < count; i++) {
                scores[hits[i]] += weight * frequencies[i] / (frequencies[i] + norms[hits[i]]);
            }
        }
    }

    private int gather(BytesRef term, Map<Integer, TermsEnum> segments) throws IOException {
        int count = 0;
        for (Map.Entry<Integer, TermsEnum> segment : segments.entrySet()) {
            if (segment.getValue().seekExact(term)) {
                int base = segment.getKey();
                PostingsEnum postings = segment.getValue().postings(null, PostingsEnum.FREQS);
                for (int doc = postings.nextDoc(); doc != DocIdSetIterator.NO_MORE_DOCS; doc = postings.nextDoc()) {
                    if (norms[base + doc] >= 0) {
                        hits[count] = base + doc;
                        frequencies[count++] = postings.freq();
                    }
                }
            }
        }
        return count;
    }

    private Definition skill(int document) {
        return requireNonNull(documents.get(document)).skill();
    }

    private List<Definition> top(int limit, Predicate<Definition> wanted) {
        Comparator<Integer> bestFirst = (a, b) -> scores[a] != scores[b]
                ? Float.compare(scores[b], scores[a])
                : skill(a).fullName().compareTo(skill(b).fullName());
        PriorityQueue<Integer> best = new PriorityQueue<>(bestFirst.reversed());
        for (int i = 0; i < scores.length; i++) {
            if (scores[i] > 0
                    && (best.size() < limit || scores[i] >= scores[best.element()])
                    && wanted.test(skill(i))) {
                best.add(i);
                if (best.size() > limit) {
                    best.remove();
                }
            }
        }
        return best.stream().sorted(bestFirst).map(this::skill).toList();
    }
}
