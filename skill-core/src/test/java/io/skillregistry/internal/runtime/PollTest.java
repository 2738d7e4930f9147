package io.skillregistry.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Subscription;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollTest {

    @ParameterizedTest
    @CsvSource({"0, 100", "1, 200", "2, 400", "3, 800", "1000, 800"})
    void eachFailureDoublesTheWaitUpToEightIntervals(int failures, int seconds) {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        InstantSource time = now::get;
        Poll poll = new Poll("test", Duration.ofSeconds(100), 8, time.withZone(ZoneOffset.UTC));
        for (int i = 0; i < failures; i++) {
            now.set(now.get().plus(poll.delay()));
            poll.failed("on purpose", null);
        }
        assertThat(poll.delay()).hasSeconds(seconds);
    }

    @Test
    void itGoesOnAfterAFailureOnAThreadThatLetsTheJvmEnd() {
        List<Thread> runs = new CopyOnWriteArrayList<>();
        Poll poll = new Poll("test", Duration.ofMillis(1), 1, Clock.systemUTC());
        try (Subscription ticker = poll.repeat(new Workers(null, null), "test", false, () -> {
            runs.add(Thread.currentThread());
            if (runs.size() == 1) {
                throw new IllegalStateException("on purpose");
            }
        })) {
            await().until(() -> runs.size() > 1);
        }
        assertThat(poll.status().lastFailure().orElseThrow().reason()).contains("on purpose");
        assertThat(runs.get(0)).matches(Thread::isDaemon);
        await().until(() -> !runs.get(0).isAlive());
    }
}
