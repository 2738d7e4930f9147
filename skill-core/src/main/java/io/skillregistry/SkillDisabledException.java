package io.skillregistry;

import io.skillregistry.internal.text.Text;

/** The skill exists but is disabled. Thrown on the caller's thread; nothing has changed. */
public final class SkillDisabledException extends SkillException {

    /** Makes one for a full name. */
    public SkillDisabledException(String fullName) {
        super("Skill " + Text.quote(fullName) + " is disabled. Enable it before invoking it.");
    }
}
