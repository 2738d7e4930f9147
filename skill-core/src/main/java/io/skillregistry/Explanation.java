package io.skillregistry;

import java.util.List;
import java.util.Map;

/**
 * Why a skill is in its state, and where it comes from.
 *
 * @param skill the skill as it stands
 * @param layers those that have a value for it, highest first: {@code tenant}, {@code project}, {@code user},
 *     {@code pattern} and {@code default}
 * @param decidedBy the layer that won, or {@code frontmatter} if {@code disable-model-invocation} lowered its value
 * @param pattern the configured pattern that matches, or {@code ""}
 * @param overridden the definitions with the same full name that lost, highest first. Each is {@code DISABLE}.
 */
public record Explanation(
        Skill skill, Map<String, SkillState> layers, String decidedBy, String pattern, List<Skill> overridden) {}
