package io.skillregistry;

import static java.util.Objects.requireNonNull;

/**
 * A skill in a ranking.
 *
 * @param skill the skill, as the view that was asked holds it
 * @param score higher for a better match; it means something only beside the other scores of the same ranking
 */
public record SkillMatch(Skill skill, double score) {

    /** Checks that there is a skill. */
    public SkillMatch {
        requireNonNull(skill);
    }
}
