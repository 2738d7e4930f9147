package io.skillregistry;

import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Why a skill is in its state, and where it comes from. Immutable; nothing here fails. */
public final class Explanation {

    private final Skill skill;
    private final Map<String, SkillState> layers;
    private final String decidedBy;
    private final String pattern;
    private final List<Skill> overridden;

    Explanation(Skill skill, Map<String, SkillState> layers, String decidedBy, String pattern, List<Skill> overridden) {
        this.skill = skill;
        this.layers = Collections.unmodifiableMap(layers);
        this.decidedBy = decidedBy;
        this.pattern = pattern;
        this.overridden = overridden;
    }

    /** Returns the skill as it stands. */
    public Skill skill() {
        return skill;
    }

    /**
     * Returns the layers that have a value for it, highest first: {@code tenant}, {@code project}, {@code user}, {@code
     * pattern} and {@code default}.
     */
    public Map<String, SkillState> layers() {
        return layers;
    }

    /** Returns the layer that won, or {@code frontmatter} if {@code disable-model-invocation} lowered its value. */
    public String decidedBy() {
        return decidedBy;
    }

    /** Returns the configured pattern that matches, or {@code ""}. */
    public String pattern() {
        return pattern;
    }

    /** Returns the definitions with the same full name that lost, highest first. Each is {@code DISABLE}. */
    public List<Skill> overridden() {
        return overridden;
    }
}
