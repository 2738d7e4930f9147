package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.StateChange;
import io.skillregistry.spring.SkillStateChangedEvent;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Appends each state change to a JSON Lines file. */
@Component
class Recorder {

    private static final int MOST_RECENT = 200;

    record Line(
            String time, String name, String previous, String current, String scope, String actor, boolean remote) {}

    private final Path file;
    private final LiveFeed feed;

    Recorder(@Value("${sample.data}") String data, LiveFeed feed) {
        this.file = Path.of(data, "record.jsonl").toAbsolutePath();
        this.feed = feed;
    }

    @EventListener
    synchronized void record(SkillStateChangedEvent event) throws IOException {
        StateChange change = event.getChange();
        Line line = new Line(
                change.time().toString(),
                change.name(),
                change.previous().name().toLowerCase(Locale.ROOT),
                change.current().name().toLowerCase(Locale.ROOT),
                change.scope().toString(),
                change.actor(),
                change.remote());
        Files.createDirectories(file.resolveSibling(""));
        Files.writeString(
                file,
                (endsMidLine() ? "\n" : "") + JsonMapper.shared().writeValueAsString(line) + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        feed.send("recorded");
    }

    /** A crash can leave half a line, which must not swallow the next one. */
    private boolean endsMidLine() throws IOException {
        if (!Files.exists(file) || Files.size(file) == 0) {
            return false;
        }
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(in.length() - 1);
            return in.read() != '\n';
        }
    }

    /** Returns the last lines, oldest first. */
    synchronized List<Line> recent() throws IOException {
        Deque<Line> recent = new ArrayDeque<>();
        if (Files.exists(file)) {
            try (BufferedReader reader = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
                reader.lines().flatMap(Recorder::parse).forEach(line -> {
                    recent.add(line);
                    if (recent.size() > MOST_RECENT) {
                        recent.remove();
                    }
                });
            }
        }
        return List.copyOf(recent);
    }

    private static Stream<Line> parse(String json) {
        try {
            return Stream.of(JsonMapper.shared().readValue(json, Line.class));
        } catch (JacksonException cutShortByACrash) {
            return Stream.empty();
        }
    }
}
