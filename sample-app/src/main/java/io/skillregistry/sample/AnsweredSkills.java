package io.skillregistry.sample;

import io.skillregistry.agent.LoadedSkills;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * Remembers a conversation's skills only from the turns that got an answer. The library's own store keeps a skill as
 * soon as it is loaded, so the arguments of a slash command that failed would be sent again with the next message.
 */
@Component
class AnsweredSkills implements LoadedSkills {

    private final Map<Conversation, List<Entry>> answered = new HashMap<>();
    private final Map<Conversation, List<Entry>> current = new HashMap<>();

    /** Forgets what was loaded since the last answer. */
    synchronized void startTurn(Conversation conversation) {
        current.put(conversation, answered.getOrDefault(conversation, List.of()));
    }

    synchronized void keepTurn(Conversation conversation) {
        answered.put(conversation, list(conversation));
    }

    @Override
    public synchronized List<Entry> list(Conversation conversation) {
        return current.getOrDefault(conversation, List.of());
    }

    @Override
    public synchronized void add(Conversation conversation, Entry entry) {
        Stream<Entry> entries = Stream.concat(Stream.of(entry), without(conversation, entry.skill()));
        current.put(conversation, entries.limit(MAX_PER_CONVERSATION).toList());
    }

    @Override
    public synchronized void remove(Conversation conversation, String skill) {
        current.put(conversation, without(conversation, skill).toList());
    }

    @Override
    public synchronized void clear(Conversation conversation) {
        current.remove(conversation);
    }

    private Stream<Entry> without(Conversation conversation, String skill) {
        return list(conversation).stream().filter(entry -> !entry.skill().equals(skill));
    }
}
