package io.skillregistry.sample;

import io.skillregistry.spring.SkillsReloadedEvent;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** Tells the readers of an event stream that something changed, from its own thread so that they hold up no write. */
@Component
class LiveFeed implements AutoCloseable {

    private final List<SseEmitter> pages = new CopyOnWriteArrayList<>();
    private final ExecutorService sender = new ThreadPoolExecutor(
            0, 1, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(100), new ThreadPoolExecutor.DiscardPolicy());

    SseEmitter open() throws IOException {
        SseEmitter page = new SseEmitter(0L);
        page.onCompletion(() -> pages.remove(page));
        pages.add(page);
        page.send("opened");
        return page;
    }

    @EventListener(SkillsReloadedEvent.class)
    void reloaded() {
        send("reloaded");
    }

    void send(String what) {
        sender.execute(() -> {
            for (SseEmitter page : List.copyOf(pages)) {
                try {
                    page.send(what);
                } catch (IOException | IllegalStateException closed) {
                    pages.remove(page);
                }
            }
        });
    }

    @Override
    public void close() {
        sender.shutdownNow();
    }
}
