package io.skillregistry.sample;

import io.skillregistry.Problem;

/** A problem as JSON. The location is a URI, and the place is the same for a person to read. */
record Trouble(String severity, String location, String place, int line, String message) {

    static Trouble of(Problem problem) {
        return new Trouble(
                Words.word(problem.severity()),
                problem.location().toString(),
                Words.place(problem.location()),
                problem.line(),
                problem.message());
    }
}
