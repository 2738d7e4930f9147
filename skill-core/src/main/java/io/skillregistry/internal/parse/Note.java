package io.skillregistry.internal.parse;

import io.skillregistry.Problem;
import io.skillregistry.internal.text.Invisible;
import java.net.URI;
import java.util.List;

/** A problem that does not know its file yet. Far smaller than one that does, and most real skills have some. */
public record Note(Problem.Severity severity, int line, String message) {
    private static final String INVISIBLE = "The file" + Invisible.FOUND;

    public static Note info(int line, String message) {
        return new Note(Problem.Severity.INFO, line, message);
    }

    public static Note warning(int line, String message) {
        return new Note(Problem.Severity.WARNING, line, message);
    }

    public static Note error(int line, String message) {
        return new Note(Problem.Severity.ERROR, line, message);
    }

    static boolean anyWarning(List<Note> notes) {
        for (Note note : notes) {
            if (note.severity != Problem.Severity.INFO) {
                return true;
            }
        }
        return false;
    }

    public Problem at(URI location) {
        return Problem.of(severity, location, line, message);
    }

    static Note invisible(int line) {
        return warning(line, INVISIBLE);
    }
    /** Returns whether it reports {@link Invisible} text. */
    public boolean isInvisibleText() {
        return message.equals(INVISIBLE);
    }
}
