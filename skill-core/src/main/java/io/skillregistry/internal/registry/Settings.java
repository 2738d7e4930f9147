package io.skillregistry.internal.registry;

import io.skillregistry.SkillRanker;
import io.skillregistry.StateStore;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.search.Language;
import io.skillregistry.internal.state.Defaults;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a builder decided, with every path absolute.
 *
 * @param pinned patterns of the full names that a list over the budget always describes
 */
public record Settings(
        List<Root> roots,
        LoadSettings load,
        Defaults defaults,
        StateStore store,
        Supplier<String> actor,
        Clock clock,
        Workers workers,
        @Nullable Duration watch,
        int tenantCache,
        int budget,
        Set<Language> languages,
        List<String> pinned,
        @Nullable SkillRanker ranker,
        Duration rankerTimeout,
        int maxQueryLength) {}
