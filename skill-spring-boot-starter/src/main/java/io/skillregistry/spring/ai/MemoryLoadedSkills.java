package io.skillregistry.spring.ai;

import io.skillregistry.spring.internal.LoadedSkills;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps conversations up to a total size rather than a count, because ids and arguments are the users' to choose. */
final class MemoryLoadedSkills implements LoadedSkills {

    /** In characters: 16 MB at worst, and some 25,000 conversations with one skill each. */
    static final long CAPACITY = 8_000_000;

    /** What the objects around a conversation's or an entry's text take, in characters. */
    private static final int OVERHEAD = 128;

    private final Map<Conversation, List<Entry>> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private long size;

    @Override
    public synchronized List<Entry> list(Conversation conversation) {
        return byLastUse.getOrDefault(conversation, List.of());
    }

    @Override
    public synchronized void add(Conversation conversation, Entry entry) {
        put(
                conversation,
                Stream.concat(Stream.of(entry), without(conversation, entry.skill()))
                        .limit(MAX_PER_CONVERSATION)
                        .toList());
        Iterator<Map.Entry<Conversation, List<Entry>>> oldest =
                byLastUse.entrySet().iterator();
        while (size > CAPACITY) {
            Map.Entry<Conversation, List<Entry>> forgotten = oldest.next();
            size -= size(forgotten.getKey(), forgotten.getValue());
            oldest.remove();
        }
    }

    @Override
    public synchronized void remove(Conversation conversation, String skill) {
        put(conversation, without(conversation, skill).toList());
    }

    @Override
    public synchronized void clear(Conversation conversation) {
        put(conversation, List.of());
    }

    private Stream<Entry> without(Conversation conversation, String skill) {
        return list(conversation).stream().filter(entry -> !entry.skill().equals(skill));
    }

    private void put(Conversation conversation, List<Entry> entries) {
        size += size(conversation, entries) - size(conversation, list(conversation));
        if (entries.isEmpty()) {
            byLastUse.remove(conversation);
        } else {
            byLastUse.put(conversation, entries);
        }
    }

    private static long size(Conversation conversation, List<Entry> entries) {
        long size = entries.isEmpty()
                ? 0
                : OVERHEAD + conversation.tenant().length() + conversation.id().length();
        for (Entry entry : entries) {
            size += OVERHEAD + entry.skill().length() + entry.arguments().length();
        }
        return size;
    }
}
