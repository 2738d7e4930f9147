package io.skillregistry;

import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something wrong with a skill, a root or a store, and what to change. Immutable; nothing here fails. */
public final class Problem {

    /** How much a problem matters, from least to most. Immutable. */
    public enum Severity {
        /** Departs from the specification, or is overridden by a higher scope. */
        INFO,
        /** Loaded after a repair or a guess, or lost to a twin in its own scope. */
        WARNING,
        /** This version of the file was not loaded. */
        ERROR
    }

    private final Severity severity;
    private final URI location;
    private final int line;
    private final String message;

    private Problem(Severity severity, URI location, int line, String message) {
        this.severity = severity;
        this.location = location;
        this.line = line;
        this.message = message;
    }

    /** Makes a problem, for a {@link StateStore} to report. The message is put on one line. */
    public static Problem of(Severity severity, URI location, int line, String message) {
        return new Problem(severity, location, line, Text.oneLine(message));
    }

    /** Returns how much it matters. */
    public Severity severity() {
        return severity;
    }

    /** Returns the file or folder. */
    public URI location() {
        return location;
    }

    /** Returns the line, counted from 1, or 0 if the problem is not on a line. */
    public int line() {
        return line;
    }

    /** Returns what is wrong and what to change, on one line. */
    public String message() {
        return message;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Problem that
                && severity == that.severity
                && location.equals(that.location)
                && line == that.line
                && message.equals(that.message);
    }

    @Override
    public int hashCode() {
        return Objects.hash(severity, location, line, message);
    }

    /** Returns one line for a log: severity, file, line and message. */
    @Override
    public String toString() {
        return severity + " " + Text.place(location, line) + ": " + message;
    }
}
