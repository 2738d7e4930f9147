package io.skillregistry.internal.scan;

import io.skillregistry.internal.source.Node;

/**
 * A skill's folder as a scan saw it.
 *
 * @param skillFile the attributes of its SKILL.md
 * @param otherNames a hash of the names of the folder's other entries, or 0 if it has none
 */
public record FoundSkill(SkillFolder folder, Node.Attributes skillFile, int otherNames) {}
