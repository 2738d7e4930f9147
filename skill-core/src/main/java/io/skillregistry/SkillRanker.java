package io.skillregistry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.registry.EmbeddingRanker;
import io.skillregistry.internal.search.Embeddings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * Improves on the ranking by words, with embeddings, a vector store or a reranker. It only orders skills that the view
 * holds: anything else that it returns is dropped.
 *
 * <p>It is called on the registry's own threads, several at once. If it throws or is too slow, skills are ranked by
 * words, {@link RegistryStatus} reports the failure, and it is tried again after a pause of a second to a minute.
 */
@FunctionalInterface
public interface SkillRanker {

    /**
     * Returns the best matches, best first. Those that it leaves out follow in the order of their words.
     *
     * @param query plain text that is not blank
     * @param candidates every active skill of the view, best first by words; the score is 0 if no word matches
     */
    List<SkillMatch> rank(String query, List<SkillMatch> candidates);

    /**
     * Takes a batch of active skills in the background, one batch at a time, once they need ranking. It is the place for
     * slow work, as {@link #rank} does not wait for it. A skill may come again after a reload, also if it has not
     * changed, and the skills of two tenants may have the same name.
     */
    default void prepare(List<Skill> skills) {}

    /** Deletes what it keeps of a tenant's own skills. By default it returns false, which says that it cannot. */
    default boolean eraseTenant(String tenant) {
        return false;
    }

    /**
     * Returns a ranker that adds meaning to words. The model is sent each query, and the first 1,000 characters of each
     * active skill once.
     *
     * @param model returns one vector for each text, in order
     * @param cacheDir keeps the skills' vectors across restarts, apart for each model
     */
    static SkillRanker embeddings(Function<List<String>, List<float[]>> model, Path cacheDir) {
        return new EmbeddingRanker(new Embeddings(requireNonNull(model), requireNonNull(cacheDir)));
    }
}
