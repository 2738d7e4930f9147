package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class PolledSourceTest extends Fixture {

    @Test
    void aChangeThatCouldNotBeReadIsReadAtTheNextPoll() {
        AtomicBoolean changed = new AtomicBoolean();
        AtomicBoolean failsOnce = new AtomicBoolean();
        Map<String, String> files = new ConcurrentHashMap<>();
        Registry registry = open(builder().addSource(new SkillSource() {
            @Override
            public Map<String, String> list() throws IOException {
                if (failsOnce.getAndSet(false)) {
                    throw new IOException("Connection reset");
                }
                return Map.copyOf(files);
            }

            @Override
            public InputStream open(String path) {
                return new ByteArrayInputStream(files.get(path).getBytes(UTF_8));
            }

            @Override
            public Subscription follow(Context context) {
                context.poll(Duration.ofMillis(1), () -> changed.getAndSet(false));
                return () -> {};
            }
        }));

        files.put("a/SKILL.md", text("a", "D."));
        failsOnce.set(true);
        changed.set(true);

        await().until(() -> registry.count() == 1);
        assertThat(failsOnce).isFalse();
    }
}
