package io.skillregistry.internal.search;

import io.skillregistry.internal.catalog.Catalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/**
 * Scores by BM25 straight from the postings of several indexes, as one collection. A Lucene query would stop at 1,024
 * terms and would count deleted documents, so that two replicas with the same skills could rank them differently.
 */
final class IndexScores {

    /** Higher than the usual 1.2, because a word of the name counts twenty times and must not saturate at once. */
    private static final float K1 = 6f;

    /** Skills seldom say "my" or "could", so without this such words of a message would count as rare and telling. */
    private static final float WEAK_WEIGHT = 0.1f;

    private record Segment(TermsEnum terms, int firstDocument, Index.Coverage coverage, int firstSkill) {}

    private final List<Segment> segments = new ArrayList<>();
    private final long[] lengths;
    private final int[] hits;
    private final int[] frequencies;

    IndexScores(int skills) {
        lengths = new long[skills];
        hits = new int[skills];
        frequencies = new int[skills];
        Arrays.fill(lengths, -1);
    }

    /** Takes the index for the catalog whose skills start at the given position. */
    void add(Index index, Catalog catalog, int firstSkill) throws IOException {
        Index.Coverage coverage = index.coverage(catalog);
        System.arraycopy(coverage.lengths(), 0, lengths, firstSkill, coverage.lengths().length);
        for (LeafReaderContext leaf : index.reader.leaves()) {
            Terms text = leaf.reader().terms(Index.TEXT);
            if (text != null) {
                segments.add(new Segment(text.iterator(), leaf.docBase, coverage, firstSkill));
            }
        }
    }

    /** Returns each skill's score, or NaN where no index has its content. */
    float[] score(Words words, String query) throws IOException {
        float[] scores = new float[lengths.length];
        int indexed = 0;
        long total = 0;
        for (int i = 0; i < lengths.length; i++) {
            if (lengths[i] < 0) {
                scores[i] = Float.NaN;
            } else {
                indexed++;
                total += lengths[i];
            }
        }
        // BM25's b is 1: a long skill is a wordy one, not one on more subjects.
        float perLength = K1 / Math.max(1f, total / (float) Math.max(1, indexed));
        TermCounter terms = new TermCounter(words, 1);
        terms.addQuery(query);
        for (int t = 0; t < terms.size(); t++) {
            int count = gather(terms.term(t));
            float weight = QuickScores.weight(terms.frequency(t), count, indexed)
                    * (words.saysLittle(terms.term(t).utf8ToString()) ? WEAK_WEIGHT : 1);
            for (int i = 0; i < count; i++) {
                scores[hits[i]] += weight * frequencies[i] / (frequencies[i] + perLength * lengths[hits[i]]);
            }
        }
        return scores;
    }

    private int gather(BytesRef term) throws IOException {
        int count = 0;
        for (Segment segment : segments) {
            if (segment.terms().seekExact(term)) {
                int[] positions = segment.coverage().positions();
                PostingsEnum postings = segment.terms().postings(null, PostingsEnum.FREQS);
                for (int doc = postings.nextDoc(); doc != PostingsEnum.NO_MORE_DOCS; doc = postings.nextDoc()) {
                    int position = positions[segment.firstDocument() + doc];
                    if (position >= 0) {
                        hits[count] = segment.firstSkill() + position;
                        frequencies[count++] = postings.freq();
                    }
                }
            }
        }
        return count;
    }
}
