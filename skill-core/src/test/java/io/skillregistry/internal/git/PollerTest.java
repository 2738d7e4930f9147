package io.skillregistry.internal.git;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollerTest {

    @ParameterizedTest
    @CsvSource({"0, 100", "1, 200", "2, 400", "3, 800", "1000, 800"})
    void eachFailureDoublesTheWaitUpToEightIntervals(int failures, int seconds) {
        assertThat(Poller.delay(Duration.ofSeconds(100), failures))
                .isBetween(Duration.ofSeconds(seconds * 9L / 10), Duration.ofSeconds(seconds));
    }
}
