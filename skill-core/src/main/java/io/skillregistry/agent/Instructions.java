package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.agent.SkillUsage.Trigger;

/** A skill's instructions as they are sent to a model, with the digest of the content that they were made from. */
record Instructions(Skill skill, String arguments, String text, String digest) {

    String name() {
        return skill.fullName();
    }

    SkillUsage.Use use(Trigger trigger, boolean carried) {
        return new SkillUsage.Use(name(), digest, skill.version(), trigger, carried);
    }
}
