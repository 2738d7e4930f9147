package io.skillregistry.internal.parse;

/** A SKILL.md that cannot be loaded. It has no stack trace: it describes the file, not the code. */
public final class Unreadable extends Exception {

    private final Note note;
    private final boolean repairable;

    private Unreadable(int line, String message, boolean repairable) {
        super(message, null, false, false);
        this.note = Note.error(line, message);
        this.repairable = repairable;
    }

    public Unreadable(int line, String message) {
        this(line, message, false);
    }

    static Unreadable syntax(int line, String problem) {
        return new Unreadable(
                line,
                "The frontmatter is not valid YAML (" + problem
                        + "). Write 'key: value' lines, and put values with special characters in quotes.",
                true);
    }

    public static Unreadable limit(int line, String what, int limit, String setting) {
        return new Unreadable(
                line, what.formatted(limit) + ". Reduce it, or raise the limit skills.limits." + setting + ".");
    }

    public Note note() {
        return note;
    }

    boolean repairable() {
        return repairable;
    }
}
