package io.skillregistry.internal.load;

import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;

/**
 * A skill's folder as a scan saw it.
 *
 * @param skillFile the attributes of its SKILL.md
 * @param otherNames a hash of the names of the folder's other entries, or 0 if it has none. Bit 0 is set
 *     if there are any, and bit 1 if one is named {@code agents}.
 * @param isLink whether its SKILL.md is a link
 */
public record FoundSkill(SkillFolder folder, Node.Attributes skillFile, int otherNames, boolean isLink) {
    /** Adds an entry to the hash. The sum does not depend on the listing order, and its lowest bit keeps it from being 0. */
    static int withName(int otherNames, String name) {
        return (otherNames + name.hashCode() * 4) | (name.equals("agents") ? 3 : 1);
    }

    /** Returns whether it has an entry {@code agents}, so that other skills are spared the look for a policy there. */
    public boolean hasAgentsFolder() {
        return (otherNames & 2) != 0;
    }

    /** Returns it in the whole tree, given that it was found in a part of it. */
    FoundSkill in(Tree whole) {
        Node node = ((SourceNode) whole.folder()).top().at(folder.node().path());
        return new FoundSkill(
                new SkillFolder(whole, node, folder.skillFileName(), folder.maxDepth()), skillFile, otherNames, isLink);
    }
}
