package io.skillregistry;

import io.skillregistry.internal.text.Text;
import java.net.URI;

/**
 * Something wrong with a skill, a root or a store, and what to change.
 *
 * @param severity how much it matters
 * @param location the file or folder
 * @param line counted from 1, or 0 if the problem is not on a line
 * @param message what is wrong and what to change, on one line
 */
public record Problem(Severity severity, URI location, int line, String message) {

    /** How much a problem matters, from least to most. */
    public enum Severity {
        /** Departs from the specification, or is overridden by a higher scope. */
        INFO,
        /** Loaded after a repair or a guess, or lost to a skill of the same name in its own scope. */
        WARNING,
        /** This version of the file was not loaded. */
        ERROR
    }

    /** Puts the message on one line. */
    public Problem {
        message = Text.oneLine(message);
    }

    /** Makes a problem, for a store, a source or a gate to report. */
    public static Problem of(Severity severity, URI location, int line, String message) {
        return new Problem(severity, location, line, message);
    }

    /** Returns one line for a log: severity, file, line and message. */
    @Override
    public String toString() {
        return severity + " " + Text.place(location, line) + ": " + message;
    }
}
