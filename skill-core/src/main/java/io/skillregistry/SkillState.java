package io.skillregistry;

/** How far a skill is switched on, from least to most. Immutable; nothing here fails. */
public enum SkillState {
    /** Neither a slash command nor visible to the model. */
    DISABLE,
    /** A slash command that the model does not see. */
    ENABLE,
    /** A slash command that the model also sees and may load. */
    ACTIVE;

    /** Returns the state that a selector moves to: disable, enable, active, and round again. */
    public SkillState next() {
        return switch (this) {
            case DISABLE -> ENABLE;
            case ENABLE -> ACTIVE;
            case ACTIVE -> DISABLE;
        };
    }
}
