package io.skillregistry.internal.load;

import io.skillregistry.internal.parse.Clues;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One state of a skill's files, and what has been worked out about them. A reload keeps the same object for as long as
 * the files hold the same bytes, so a skill has changed exactly when this is another object.
 */
final class ParsedSkill {

    /** A digest, with what it was worked out from. */
    record Digest(String skillFileHash, long filesStamp, String value) {}

    final Origin origin;
    final Header header;
    final String name;
    final String namespace;
    final String fullName;

    /** The other full names that its file may have had before it was damaged. */
    final List<String> doubtfulNames;

    /** The checksum of SKILL.md when it was loaded. */
    final long checksum;

    /** How often its other files had changed by then. */
    final int fileChanges;

    volatile @Nullable List<String> files;
    volatile @Nullable Digest digest;

    ParsedSkill(SkillFolder folder, Origin origin, Header header, long checksum, int fileChanges) {
        this.origin = origin;
        this.header = header;
        this.checksum = checksum;
        this.fileChanges = fileChanges;
        this.namespace = header.namespace().isEmpty() ? origin.plugin : header.namespace();
        this.name = origin.shortName(namespace, header.name().isEmpty() ? Text.oneLine(folder.name()) : header.name());
        this.fullName = Origin.fullName(namespace, name);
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
}
