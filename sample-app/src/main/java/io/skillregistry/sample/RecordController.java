package io.skillregistry.sample;

import java.io.IOException;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The record, and news of it as it grows. */
@RestController
@RequestMapping("/api")
class RecordController {

    private final Recorder recorder;
    private final LiveFeed feed;

    RecordController(Recorder recorder, LiveFeed feed) {
        this.recorder = recorder;
        this.feed = feed;
    }

    @GetMapping("/record")
    List<Recorder.Line> record() throws IOException {
        return recorder.recent();
    }

    @GetMapping("/events")
    SseEmitter events() throws IOException {
        return feed.open();
    }
}
