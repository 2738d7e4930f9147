package io.skillregistry.spring.search;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code skills.search} properties. They are read once, and a bad value fails start-up.
 *
 * @param embeddings Whether the application's EmbeddingModel adds meaning to the ranking. It is sent users' messages and the start of each active skill.
 * @param languages Languages whose words are stemmed, as codes such as de or fr.
 * @param pinned Patterns of the full names that a list over the budget always describes, where * is any text.
 * @param timeout How long a request waits for the embedding model, or for a SkillRanker bean, before it ranks by words.
 * @param cacheDir Folder that keeps the skills' vectors across restarts.
 */
@ConfigurationProperties("skills.search")
record SkillsSearchProperties(
        boolean embeddings,
        @DefaultValue({"en", "ru"}) List<String> languages,
        @DefaultValue List<String> pinned,
        @DefaultValue("2s") Duration timeout,
        @DefaultValue(".san/cache/embeddings") String cacheDir) {}
