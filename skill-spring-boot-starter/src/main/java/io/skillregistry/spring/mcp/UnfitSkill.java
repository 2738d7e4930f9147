package io.skillregistry.spring.mcp;

/** Says why the skills extension cannot express a skill, and what to change. The message is fit to show a client. */
final class UnfitSkill extends Exception {

    /** The line of SKILL.md, or 0. */
    final int line;

    UnfitSkill(int line, String message) {
        super(message, null, false, false);
        this.line = line;
    }
}
