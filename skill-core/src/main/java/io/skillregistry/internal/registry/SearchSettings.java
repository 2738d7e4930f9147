package io.skillregistry.internal.registry;

import io.skillregistry.SkillRanker;
import io.skillregistry.internal.search.Language;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a builder decided about ranking.
 *
 * @param pinned patterns of the full names that a list over the budget always describes
 */
public record SearchSettings(
        Set<Language> languages,
        List<String> pinned,
        @Nullable SkillRanker ranker,
        Duration rankerTimeout) {}
