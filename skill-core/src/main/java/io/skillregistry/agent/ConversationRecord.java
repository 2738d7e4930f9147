package io.skillregistry.agent;

import io.skillregistry.agent.LoadedSkills.Conversation;
import io.skillregistry.agent.LoadedSkills.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One turn's access to the skills that its conversation has in the {@link LoadedSkills} store. Without a conversation it
 * does nothing. If the store is down, the conversation loses its earlier skills but still gets its answer.
 */
final class ConversationRecord {

    /** The conversation's files are stored as one more entry, under this name. */
    private static final String FILES = "(files in /workdir)";

    private final LoadedSkills store;
    private final String tenant;
    private final List<Entry> uncommitted = new ArrayList<>();
    private volatile @Nullable String files;

    /** The conversation's id, or null if the turn belongs to none. */
    volatile @Nullable String id;

    ConversationRecord(LoadedSkills store, @Nullable String tenant) {
        this.store = store;
        this.tenant = Objects.toString(tenant, "");
    }

    /** Returns the skills of earlier turns, newest first. */
    List<Entry> list() {
        List<Entry> stored = new ArrayList<>();
        withStore(key -> stored.addAll(store.list(key)));
        files = stored.stream()
                .filter(entry -> entry.skill().equals(FILES))
                .map(Entry::arguments)
                .findFirst()
                .orElse("");
        stored.removeIf(entry -> entry.skill().equals(FILES));
        return stored;
    }

    /** Returns what {@link Attachments} stored in an earlier turn. */
    Optional<String> files() {
        if (files == null) {
            list();
        }
        return Optional.ofNullable(files).filter(json -> !json.isEmpty());
    }

    void setFiles(String json) {
        add(new Entry(FILES, json, false));
    }

    void remove(String skill) {
        withStore(key -> store.remove(key, skill));
    }

    void clear() {
        files = "";
        withStore(store::clear);
    }

    /** Notes a skill that this turn loaded. It reaches the store only at {@link #commit}. */
    synchronized void add(Entry entry) {
        uncommitted.add(entry);
    }

    synchronized void commit() {
        withStore(key -> uncommitted.forEach(entry -> store.add(key, entry)));
        uncommitted.clear();
    }

    private void withStore(Consumer<Conversation> work) {
        String known = id;
        if (known != null) {
            TurnReport.logFailure("The store of loaded skills", () -> work.accept(new Conversation(tenant, known)));
        }
    }
}
