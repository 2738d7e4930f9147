package io.skillregistry.internal.load;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.parse.Clues;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One state of a skill's files, and what has been worked out about them. A reload keeps the same object for as long as
 * the files hold the same bytes, so a skill has changed exactly when this is another object.
 */
final class ParsedSkill {

    /** A digest, with what it was worked out from. */
    record Digest(String skillFileHash, long filesStamp, String value) {}

    /**
     * Puts the skill that wins first, as far as its scope decides; the order of the roots does the rest. A skill whose source
     * states its scope stands after the others of that scope, and the rest of a root that comes last after all.
     */
    static final Comparator<ParsedSkill> BY_PRECEDENCE = Comparator.comparing(
                    (ParsedSkill skill) -> skill.statedScope == null && skill.origin.root.isLast())
            .thenComparing(ParsedSkill::scope, Comparator.reverseOrder())
            .thenComparing(skill -> skill.statedScope != null);

    private static final int MOST_EARLIER_NAMES = 16;

    final Origin origin;
    final Header header;
    final String name;
    final String namespace;
    final String fullName;

    /** The scope that its source states for it, in place of its root's. */
    final @Nullable SkillScope statedScope;

    /** Whether it earns grants by any name. */
    final boolean trusted;

    /** The other full names that its file may have had before it was damaged. */
    final List<String> doubtfulNames;

    /** The other full names that this registry has seen in its folder. */
    final List<String> earlierNames;

    /** The checksum of SKILL.md when it was loaded. */
    final long checksum;

    /** How often its other files had changed by then. */
    final int fileChanges;

    volatile @Nullable List<String> files;
    volatile @Nullable Digest digest;

    /** Its other files that a model has read. */
    volatile Map<URI, InvisibleFiles.Seen> filesRead = Map.of();

    ParsedSkill(
            SkillFolder folder,
            Origin origin,
            Header header,
            long checksum,
            int fileChanges,
            @Nullable ParsedSkill before) {
        this.origin = origin;
        this.header = header;
        this.checksum = checksum;
        this.fileChanges = fileChanges;
        SkillSource.WholeSkill whole = folder.whole();
        this.statedScope = whole == null || origin.scope == SkillScope.TENANT
                ? null
                : whole.scope().filter(scope -> scope != SkillScope.TENANT).orElse(null);
        this.trusted = origin.trust != SkillSource.Trust.NONE
                || (whole != null && whole.trusted())
                || (folder.node() instanceof DiskNode disk
                        && origin.settings.trustedRoots().stream().anyMatch(disk.file()::startsWith));
        String plugin =
                whole != null && whole.scope().filter(SkillScope::isPlugin).isPresent()
                        ? Text.oneLine(whole.plugin())
                        : origin.plugin;
        this.namespace = header.namespace().isEmpty() ? plugin : header.namespace();
        this.name = Origin.shortName(
                plugin, namespace, header.name().isEmpty() ? Text.oneLine(folder.name()) : header.name());
        this.fullName = Origin.fullName(namespace, name);
        this.earlierNames = before == null
                ? List.of()
                : Stream.concat(Stream.of(before.fullName), before.earlierNames.stream())
                        .filter(each -> !each.equals(fullName))
                        .distinct()
                        .limit(MOST_EARLIER_NAMES)
                        .toList();
        this.doubtfulNames = header.clues().isEmpty() ? List.of() : doubtfulNames(folder);
    }

    private List<String> doubtfulNames(SkillFolder folder) {
        List<String> names = new ArrayList<>(origin.possibleNames(header.clues(), header.namespace(), name));
        if (header.clues().lostDelimiter()) {
            names.addAll(origin.possibleNames(Clues.NONE, "", Text.oneLine(folder.name())));
        }
        names.removeAll(List.of(fullName));
        return names;
    }

    /** Returns whether reading the same folder again gave the same content. */
    boolean hasContentOf(ParsedSkill fresh) {
        return checksum == fresh.checksum && fileChanges == fresh.fileChanges && header.equals(fresh.header);
    }

    SkillScope scope() {
        return statedScope != null ? statedScope : origin.scope;
    }
}
