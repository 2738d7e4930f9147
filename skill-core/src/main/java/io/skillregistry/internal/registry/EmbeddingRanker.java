package io.skillregistry.internal.registry;

import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.search.Embeddings;
import io.skillregistry.internal.search.SkillText;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Ranks by words and meaning together. It compares the query's vector with that of every candidate. An approximate index
 * (Lucene's HNSW) was no quicker at 10,000 skills, missed an eighth of the nearest, and would be built at each start.
 */
public final class EmbeddingRanker implements SkillRanker {

    /** In a query of up to {@link #SHORT_QUERY} characters, meaning counts this many times as much as words. */
    private static final double MEANING_WEIGHT = 2;

    private static final int SHORT_QUERY = 200;
    private static final int LONGEST_EMBEDDED_QUERY = 2000;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Known(long checksum, float[] vector) {}

    final Embeddings embeddings;

    private final Map<Object, float[]> vectors = Collections.synchronizedMap(new WeakHashMap<>());

    /**
     * The last vector for each name, so that a reload reads only the skills that changed. Tenants' skills are not here,
     * because a tenant could forge a checksum and so give another tenant's skill the wrong vector.
     */
    private final Map<String, Known> shared = new ConcurrentHashMap<>();

    public EmbeddingRanker(Embeddings embeddings) {
        this.embeddings = embeddings;
    }

    @Override
    public void prepare(List<Skill> skills) {
        List<Definition> missing = skills.stream()
                .map(Skill::definition)
                .filter(skill -> vector(skill) == null)
                .toList();
        missing.stream().collect(Collectors.groupingBy(Definition::tenant)).forEach(this::embed);
    }

    @Override
    public boolean eraseTenant(String tenant) {
        embeddings.eraseTenant(tenant);
        return true;
    }

    private void embed(String tenant, List<Definition> missing) {
        List<String> texts = missing.stream().map(SkillText::toEmbed).toList();
        // A tenant's version in a trial does not say whose it is, so on disk it could not be erased.
        boolean isAnonymous =
                tenant.isEmpty() && missing.stream().anyMatch(skill -> skill.scope() == SkillScope.TENANT);
        List<float[]> fresh = isAnonymous ? embeddings.embed(texts) : embeddings.ofSkills(tenant, texts);
        for (int i = 0; i < fresh.size(); i++) {
            Definition skill = missing.get(i);
            vectors.put(skill.content(), fresh.get(i));
            if (skill.scope() != SkillScope.TENANT) {
                shared.put(skill.fullName(), new Known(skill.checksum(), fresh.get(i)));
            }
        }
    }

    private float @Nullable [] vector(Definition skill) {
        return vectors.computeIfAbsent(skill.content(), key -> {
            Known known = skill.scope() == SkillScope.TENANT ? null : shared.get(skill.fullName());
            return known != null && known.checksum() == skill.checksum() ? known.vector() : null;
        });
    }

    @Override
    public List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
        String text = Text.oneLine(Text.cut(query, LONGEST_EMBEDDED_QUERY));
        if (text.isEmpty()) {
            // The query was only no-break spaces or control characters, and providers refuse an empty text.
            return List.of();
        }
        double[] meaning = similarities(text, candidates);
        if (Arrays.stream(meaning).allMatch(Double::isNaN)) {
            return List.of();
        }
        double[] words = candidates.stream().mapToDouble(SkillMatch::score).toArray();
        standardize(words);
        double bestMeaning = standardize(meaning);
        // Meaning counts less for a long query, which has many words to match and is poorly summed up by one vector.
        double weight = MEANING_WEIGHT * Math.min(1, Math.sqrt(SHORT_QUERY / (double) query.length()));
        List<SkillMatch> ranked = new ArrayList<>(words.length);
        for (int i = 0; i < words.length; i++) {
            // Until a skill has a vector, its words stand in for its meaning.
            double sense = Double.isNaN(meaning[i]) ? Math.min(words[i], bestMeaning) : meaning[i];
            ranked.add(new SkillMatch(candidates.get(i).skill(), words[i] + weight * sense));
        }
        ranked.sort(Comparator.comparingDouble(SkillMatch::score).reversed());
        return ranked;
    }

    /** Returns each candidate's cosine with the query, or NaN if it has no vector. With none at all, it makes no call. */
    private double[] similarities(String query, List<SkillMatch> candidates) {
        double[] cosines = new double[candidates.size()];
        float[] asked = null;
        for (int i = 0; i < cosines.length; i++) {
            float[] vector = vector(candidates.get(i).skill().definition());
            if (vector == null) {
                cosines[i] = Double.NaN;
            } else {
                asked = asked != null ? asked : embeddings.ofQuery(query);
                cosines[i] = Embeddings.dot(asked, vector);
            }
        }
        return cosines;
    }

    /**
     * Turns scores into standard deviations above their mean, and returns the highest. Words and any model's cosines are
     * then on one scale.
     */
    private static double standardize(double[] scores) {
        double[] known =
                Arrays.stream(scores).filter(score -> !Double.isNaN(score)).toArray();
        DoubleSummaryStatistics all = Arrays.stream(known).summaryStatistics();
        double mean = all.getAverage();
        double squares = Arrays.stream(known)
                .map(score -> (score - mean) * (score - mean))
                .sum();
        double deviation = Math.max(1e-6, Math.sqrt(squares / known.length));
        Arrays.setAll(scores, i -> (scores[i] - mean) / deviation);
        return (all.getMax() - mean) / deviation;
    }
}
