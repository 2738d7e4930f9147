package io.skillregistry.internal.load;

import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.SourceNode;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a catalog's sources have {@linkplain SkillSource#staged() staged}.
 *
 * @param roots the catalog's roots, those of one scope in the order of their precedence
 */
public record Staged(Catalog skills, List<Root> roots) {

    /** Returns the versions that one request gets. */
    public List<Definition> servedTo(Catalog released, @Nullable String tenant, @Nullable String conversation) {
        return skills.all().stream()
                .filter(skill -> skill.folder().node() instanceof SourceNode node
                        && node.listing().source().isStagedFor(skill.fullName(), tenant, conversation)
                        && wouldWin(skill, released))
                .toList();
    }

    /** Returns whether it would be served once released: it replaces its own source's version, and must beat every other. */
    private boolean wouldWin(Definition skill, Catalog released) {
        Comparator<ParsedSkill> winnerFirst =
                ParsedSkill.BY_PRECEDENCE.thenComparingInt(each -> roots.indexOf(each.origin.root.released()));
        return Stream.concat(
                        Stream.ofNullable(released.get(skill.fullName())),
                        released.overridden(skill.fullName()).stream())
                .map(Definition::parsed)
                .filter(other ->
                        !other.origin.root.equals(skill.parsed().origin.root.released()))
                .allMatch(other -> winnerFirst.compare(skill.parsed(), other) < 0);
    }
}
