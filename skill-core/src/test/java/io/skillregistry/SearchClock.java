package io.skillregistry;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;

/** A time that stands still until a test lets the pause after a failure pass. */
final class SearchClock implements InstantSource {

    private volatile Instant now = Instant.EPOCH;

    @Override
    public Instant instant() {
        return now;
    }

    Clock clock() {
        return withZone(ZoneOffset.UTC);
    }

    synchronized void passAMinute() {
        now = now.plusSeconds(60);
    }
}
