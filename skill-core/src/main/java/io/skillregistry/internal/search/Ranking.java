package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/** How well each skill matches the words of a query, by whatever indexes there are at that moment. It never waits. */
public final class Ranking {

    /** A skill that matches, with its score. */
    public record Hit(Definition skill, float score) {}

    private final List<Definition> skills = new ArrayList<>();
    private final float[] scores;

    /** Ranks the catalogs as one collection. The searches are in the catalogs' order; an empty last catalog has none. */
    public Ranking(List<Catalog> catalogs, List<Search> searches, String query) {
        catalogs.forEach(catalog -> skills.addAll(catalog.all()));
        scores = fromIndexes(catalogs, searches, query);
        for (float score : scores) {
            if (Float.isNaN(score)) {
                fillIn(QuickScores.of(skills, query));
                break;
            }
        }
    }

    private float[] fromIndexes(List<Catalog> catalogs, List<Search> searches, String query) {
        IndexScores indexes = null;
        SkillAnalyzer words = null;
        int first = 0;
        for (int i = 0; i < searches.size(); i++) {
            Index index = searches.get(i).index();
            if (index != null) {
                indexes = indexes != null ? indexes : new IndexScores(skills.size());
                indexes.add(index, catalogs.get(i), first);
                words = index.words;
            }
            first += catalogs.get(i).all().size();
        }
        if (indexes != null && words != null) {
            return indexes.score(words, query);
        }
        float[] unknown = new float[skills.size()];
        Arrays.fill(unknown, Float.NaN);
        return unknown;
    }

    /** Gives the skills that no index has their quick scores, scaled so that the two kinds of score can be compared. */
    private void fillIn(float[] quick) {
        float best = 0;
        float bestQuick = 0;
        for (int i = 0; i < scores.length; i++) {
            if (!Float.isNaN(scores[i])) {
                best = Math.max(best, scores[i]);
                bestQuick = Math.max(bestQuick, quick[i]);
            }
        }
        // When only the indexed skills' bodies match, a match in a description has to come before them.
        float scale = best > 0 && bestQuick > 0 ? best / bestQuick : 1;
        float lead = bestQuick > 0 ? 0 : best;
        for (int i = 0; i < scores.length; i++) {
            if (Float.isNaN(scores[i])) {
                scores[i] = quick[i] > 0 ? lead + quick[i] * scale : 0;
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
