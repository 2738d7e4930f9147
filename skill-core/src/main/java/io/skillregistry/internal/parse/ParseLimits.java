package io.skillregistry.internal.parse;

/** How much of a SKILL.md is accepted. */
public record ParseLimits(int fileBytes, int frontmatterBytes, int depth, int aliases) {

    public static final ParseLimits DEFAULT = new ParseLimits(2 << 20, 64 << 10, 32, 50);
}
