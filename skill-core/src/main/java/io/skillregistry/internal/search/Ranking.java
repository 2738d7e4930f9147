package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/**
 * How well each skill matches the words of a query. It never waits: it scores by BM25 from whatever indexes there are at
 * that moment, as one collection, and gives the skills that none of them has their {@link QuickScores}.
 */
public final class Ranking {

    /**
     * BM25's k1, which says how soon more occurrences of a word stop raising a score. It is above the usual 1.2 because a
     * word of the name counts as twenty occurrences.
     */
    private static final float K1 = 6f;

    /** The weight of a stop word. Skills seldom say "my" or "could", so BM25 alone would take them for rare words. */
    private static final float STOP_WORD_WEIGHT = 0.1f;

    /** A skill that matches, with its score. */
    public record Hit(Definition skill, float score) {}

    /** The index of one catalog, whose skills start at the given position. */
    private record Part(Index index, Index.Coverage coverage, int firstSkill) {}

    private final List<Definition> skills = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();

    /** Each skill's length, or -1 if no index has its content. */
    private final long[] lengths;

    private final float[] scores;

    public Ranking(Map<Catalog, Indexer> indexes, String query) {
        indexes.forEach((catalog, indexer) -> {
            Index index = indexer.index();
            if (index != null) {
                parts.add(new Part(index, index.coverage(catalog), skills.size()));
            }
            skills.addAll(catalog.all());
        });
        scores = new float[skills.size()];
        lengths = new long[skills.size()];
        Arrays.fill(lengths, -1);
        for (Part part : parts) {
            long[] known = part.coverage().lengths();
            System.arraycopy(known, 0, lengths, part.firstSkill(), known.length);
        }
        LongSummaryStatistics indexed =
                Arrays.stream(lengths).filter(length -> length >= 0).summaryStatistics();
        if (indexed.getCount() > 0) {
            scoreIndexed(query, (int) indexed.getCount(), indexed.getSum() / (float) indexed.getCount());
        }
        if (indexed.getCount() < skills.size()) {
            fillIn(QuickScores.of(skills, query));
        }
    }

    private void scoreIndexed(String query, int indexed, float averageLength) {
        SkillAnalyzer analyzer = parts.get(0).index().analyzer;
        // Length counts in full (BM25's b is 1), since a long skill is usually wordier and not about more subjects.
        float perLength = K1 / Math.max(1f, averageLength);
        int[] hits = new int[scores.length];
        int[] frequencies = new int[scores.length];
        for (Postings.Term term : TermCounter.ofQuery(analyzer, query)) {
            int count = gather(term, hits, frequencies);
            float weight = QuickScores.weight(term.count, count, indexed)
                    * (analyzer.saysLittle(term.text) ? STOP_WORD_WEIGHT : 1);
            for (int i = 0; i < count; i++) {
                scores[hits[i]] += weight * frequencies[i] / (frequencies[i] + perLength * lengths[hits[i]]);
            }
        }
    }

    /** Fills the arrays for the skills that have the term, and returns their number. */
    private int gather(Postings.Term term, int[] hits, int[] frequencies) {
        int count = 0;
        for (Part part : parts) {
            int[] positions = part.coverage().positions();
            for (int entry : part.index().postings.entries(term)) {
                int position = positions[Postings.skill(entry)];
                if (position >= 0) {
                    hits[count] = part.firstSkill() + position;
                    frequencies[count++] = Postings.frequency(entry);
                }
            }
        }
        return count;
    }

    /** Gives the skills that no index has their quick scores, scaled so that the two kinds of score can be compared. */
    private void fillIn(float[] quick) {
        float best = 0;
        float bestQuick = 0;
        for (int i = 0; i < scores.length; i++) {
            if (lengths[i] >= 0) {
                best = Math.max(best, scores[i]);
                bestQuick = Math.max(bestQuick, quick[i]);
            }
        }
        // When only the indexed skills' bodies match, a match in a description has to come before them.
        float scale = best > 0 && bestQuick > 0 ? best / bestQuick : 1;
        float lead = bestQuick > 0 ? 0 : best;
        for (int i = 0; i < scores.length; i++) {
            if (lengths[i] < 0 && quick[i] > 0) {
                scores[i] = lead + quick[i] * scale;
            }
        }
    }

    /** Returns the best matches that pass the test. Equal scores are in name order. */
    public List<Hit> top(int limit, Predicate<Definition> wanted) {
        Comparator<Hit> bestFirst = (a, b) -> a.score() != b.score()
                ? Float.compare(b.score(), a.score())
                : a.skill().fullName().compareTo(b.skill().fullName());
        PriorityQueue<Hit> best = new PriorityQueue<>(bestFirst.reversed());
        for (int i = 0; i < scores.length && limit > 0; i++) {
            if (scores[i] > 0
                    && (best.size() < limit || scores[i] >= best.element().score())
                    && wanted.test(skills.get(i))) {
                best.add(new Hit(skills.get(i), scores[i]));
                if (best.size() > limit) {
                    best.remove();
                }
            }
        }
        return best.stream().sorted(bestFirst).toList();
    }
}
