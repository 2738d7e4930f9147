package io.skillregistry.agent;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps conversations up to a total size rather than a count, because users choose the ids and the arguments. */
final class MemoryLoadedSkills implements LoadedSkills {

    /** In characters: 16 MB at worst, and some 25,000 conversations with one skill each. */
    static final long CAPACITY = 8_000_000;

    /** The memory that the objects around a conversation or an entry take, counted as characters. */
    private static final int OVERHEAD = 128;

    private final Map<Conversation, List<Entry>> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private long size;

    @Override
    public synchronized List<Entry> list(Conversation conversation) {
        return byLastUse.getOrDefault(conversation, List.of());
    }

    @Override
    public synchronized void add(Conversation conversation, Entry entry) {
        put(conversation, Stream.concat(Stream.of(entry), without(conversation, entry.skill())));
        while (size > CAPACITY) {
            clear(byLastUse.keySet().iterator().next());
        }
    }

    @Override
    public synchronized void remove(Conversation conversation, String skill) {
        put(conversation, without(conversation, skill));
    }

    @Override
    public synchronized void clear(Conversation conversation) {
        put(conversation, Stream.empty());
    }

    @Override
    public synchronized boolean eraseTenant(String tenant) {
        List.copyOf(byLastUse.keySet()).stream()
                .filter(conversation -> conversation.tenant().equals(tenant))
                .forEach(this::clear);
        return true;
    }

    private Stream<Entry> without(Conversation conversation, String skill) {
        return list(conversation).stream().filter(entry -> !entry.skill().equals(skill));
    }

    private void put(Conversation conversation, Stream<Entry> newestFirst) {
        List<Entry> entries = newestFirst.limit(MAX_PER_CONVERSATION).toList();
        size += size(conversation, entries) - size(conversation, list(conversation));
        byLastUse.compute(conversation, (key, old) -> entries.isEmpty() ? null : entries);
    }

    private static long size(Conversation conversation, List<Entry> entries) {
        int key = OVERHEAD + conversation.tenant().length() + conversation.id().length();
        return entries.stream()
                .mapToLong(entry ->
                        OVERHEAD + entry.skill().length() + entry.arguments().length())
                .reduce(entries.isEmpty() ? 0 : key, Long::sum);
    }
}
