package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.SourceNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a catalog's sources have {@linkplain SkillSource#staged() staged}.
 *
 * @param ranks the precedence of the catalog's roots and of their staged versions
 */
public record Staged(Catalog skills, Map<Object, Rank> ranks) {

    /** Where a root stands: whether it is after all scopes, its scope, and how many roots come later. */
    record Rank(boolean isLast, SkillScope scope, int later) {
        static final Comparator<Rank> LOWEST_FIRST = Comparator.comparing((Rank rank) -> !rank.isLast)
                .thenComparing(Rank::scope)
                .thenComparingInt(Rank::later);
    }

    /** Returns the versions that one request gets. A staged version loses to any skill that it would lose to once released. */
    public List<Definition> servedTo(Catalog released, @Nullable String tenant, @Nullable String conversation) {
        return skills.all().stream()
                .filter(skill -> {
                    Definition current = released.get(skill.fullName());
                    return (current == null || Rank.LOWEST_FIRST.compare(rank(current), rank(skill)) <= 0)
                            && skill.folder().node() instanceof SourceNode node
                            && node.listing().source().isStagedFor(skill.fullName(), tenant, conversation);
                })
                .toList();
    }

    private Rank rank(Definition skill) {
        return requireNonNull(ranks.get(skill.parsed().origin));
    }
}
