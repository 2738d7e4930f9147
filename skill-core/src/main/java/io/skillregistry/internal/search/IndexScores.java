package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Catalog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Scores by BM25 from several indexes, as one collection. Only the skills of the catalogs that are asked about count. */
final class IndexScores {

    /**
     * BM25's k1, which says how soon more occurrences of a word stop raising a score. It is above the usual 1.2 because
     * a word of the name counts as twenty occurrences.
     */
    private static final float K1 = 6f;

    /** The weight of a stop word. Skills seldom say "my" or "could", so BM25 alone would take them for rare words. */
    private static final float STOP_WORD_WEIGHT = 0.1f;

    private record Part(Postings postings, Index.Coverage coverage, int firstSkill) {}

    private final List<Part> parts = new ArrayList<>();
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
    void add(Index index, Catalog catalog, int firstSkill) {
        Index.Coverage coverage = index.coverage(catalog);
        System.arraycopy(coverage.lengths(), 0, lengths, firstSkill, coverage.lengths().length);
        parts.add(new Part(index.postings, coverage, firstSkill));
    }

    /** Returns each skill's score, or NaN where no index has its content. */
    float[] score(SkillAnalyzer words, String query) {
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
        // Length counts in full (BM25's b is 1), since a long skill is usually wordier and not about more subjects.
        float perLength = K1 / Math.max(1f, total / (float) Math.max(1, indexed));
        for (Postings.Term term : TermCounter.ofQuery(words, query)) {
            int count = gather(term);
            float weight = QuickScores.weight(term.count, count, indexed)
                    * (words.saysLittle(term.text) ? STOP_WORD_WEIGHT : 1);
            for (int i = 0; i < count; i++) {
                scores[hits[i]] += weight * frequencies[i] / (frequencies[i] + perLength * lengths[hits[i]]);
            }
        }
        return scores;
    }

    /** Fills {@code hits} and {@code frequencies} for the skills that have the term, and returns their number. */
    private int gather(Postings.Term term) {
        int count = 0;
        for (Part part : parts) {
            int[] positions = part.coverage().positions();
            for (int entry : part.postings().entries(term)) {
                int position = positions[Postings.skill(entry)];
                if (position >= 0) {
                    hits[count] = part.firstSkill() + position;
                    frequencies[count++] = Postings.frequency(entry);
                }
            }
        }
        return count;
    }
}
