package io.skillregistry;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a registry's background work was doing at one moment.
 *
 * @param polls all work that repeats: {@code store}, {@code scan}, {@code index}, {@code ranker}, and that of each source
 *     under its location
 * @param lastReload when the roots were last scanned, whether or not anything had changed
 * @param lastGoodScan when a scan could last read every shared root; if none could, when the registry started
 * @param lastGoodPoll when the store was last read without a failure
 * @param reloadCount how many scans have run, the first load included
 * @param totalReloadTime the time that all those scans took
 * @param store where the states are kept
 * @param sources the {@linkplain SkillSource#status() status} of each source that has one, by its location
 * @param failures what is not working at present, and why, by the name of a poll or another part. The registry goes on
 *     with what that part last gave, and keeps trying.
 */
public record RegistryStatus(
        List<Poll> polls,
        Instant lastReload,
        Instant lastGoodScan,
        Instant lastGoodPoll,
        long reloadCount,
        Duration totalReloadTime,
        String store,
        Map<String, Map<String, String>> sources,
        Map<String, String> failures) {

    /**
     * One piece of work that repeats.
     *
     * @param lastFailure the latest failure, also after it has passed
     * @param failure why it does not work, only while that is so
     */
    public record Poll(
            String name, Optional<Instant> lastSuccess, Optional<Failure> lastFailure, Optional<String> failure) {}

    /** When work failed, and why. */
    public record Failure(Instant time, String reason) {}

    /** Returns why the store could not be read, while the registry runs on its last good states. */
    public Optional<String> storeFailure() {
        return Optional.ofNullable(failures.get("store"));
    }
}
