package io.skillregistry.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class EventQueueTest {

    @Test
    @Timeout(value = 10, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aCallerDeliversWhatIsAheadOfItWhenThePoolHasShutDown() {
        ExecutorService pool = Executors.newCachedThreadPool();
        pool.shutdown();
        EventQueue queue = new EventQueue(new Workers(pool, null));
        List<String> heard = new ArrayList<>();

        queue.add(List.of(() -> heard.add("polled")), Cause.BACKGROUND);
        queue.add(List.of(() -> heard.add("written")), Cause.CALLER);
        queue.deliver();

        assertThat(heard).containsExactly("polled", "written");
    }
}
