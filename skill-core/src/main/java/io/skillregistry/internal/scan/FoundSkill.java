package io.skillregistry.internal.source;

/**
 * A SKILL.md that a scan came across.
 *
 * @param stamp changes when the file does
 * @param size in bytes; 0 if not known
 * @param settled false if it was written so recently that another write could leave the stamp as it is
 */
public record Found(SkillFolder folder, long stamp, long size, boolean settled) {}
