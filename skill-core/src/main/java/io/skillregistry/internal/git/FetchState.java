package io.skillregistry.internal.git;

import io.skillregistry.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a source serves, and how its fetches have gone.
 *
 * @param fetched when the remote last confirmed the commit
 * @param failures the number of fetches that have failed since the last good one
 */
record FetchState(
        @Nullable Commit commit,
        @Nullable Instant fetched,
        @Nullable Failure lastFailure,
        int failures) {

    static final FetchState NONE = new FetchState(null, null, null, 0);

    record Failure(Instant time, String reason) {}

    FetchState serving(Commit next, Instant time) {
        return new FetchState(next, time, lastFailure, 0);
    }

    FetchState failed(String reason, Instant time) {
        return new FetchState(commit, fetched, new Failure(time, reason), failures + 1);
    }

    /** Returns whether the registry would show the same skills and problems for both. */
    boolean looksLike(FetchState other) {
        return version().equals(other.version()) && failure().equals(other.failure());
    }

    String version() {
        return commit == null ? "" : commit.id().name();
    }

    /** Returns why the last fetch failed, or {@code ""} if it did not. */
    String failure() {
        return failures == 0 || lastFailure == null ? "" : lastFailure.reason();
    }

    List<Problem> problems(GitSettings settings) {
        List<Problem> problems = new ArrayList<>(commit == null ? List.of() : commit.problems());
        if (failures > 0) {
            problems.add(Problem.of(
                    commit == null ? Problem.Severity.ERROR : Problem.Severity.WARNING,
                    settings.locate(""),
                    0,
                    "The repository cannot be fetched (" + failure() + "). "
                            + (commit == null
                                    ? "Its skills are missing until it can."
                                    : "Commit " + version() + " keeps serving until it can.")));
        }
        return problems;
    }

    Map<String, String> status(GitSettings settings) {
        Map<String, String> status = new LinkedHashMap<>();
        status.put("ref", settings.ref());
        if (fetched != null) {
            status.put("commit", version());
            status.put("lastFetch", fetched.toString());
            Duration age = Duration.between(fetched, settings.clock().instant());
            status.put("age", age.truncatedTo(ChronoUnit.SECONDS).toString());
        }
        if (lastFailure != null) {
            status.put("lastFailure", lastFailure.time() + ": " + lastFailure.reason());
        }
        if (failures > 0) {
            status.put("failure", failure());
        }
        return Collections.unmodifiableMap(status);
    }
}
