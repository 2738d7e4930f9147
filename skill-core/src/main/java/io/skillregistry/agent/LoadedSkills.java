package io.skillregistry.agent;

import java.util.List;

/**
 * Remembers which skills each conversation has loaded, within bounds: the longest unused conversations are forgotten.
 * An implementation must be safe for any number of threads. What it throws is logged, and the turn goes on without it.
 */
public interface LoadedSkills {

    /** The most skills that one conversation keeps; the oldest go first. */
    int MAX_PER_CONVERSATION = 32;

    /** One conversation of one tenant; the tenant is {@code ""} if there is none. Both compare exactly. */
    record Conversation(String tenant, String id) {}

    /** One skill by its full name, and whether the user invoked it rather than the model. */
    record Entry(String skill, String arguments, boolean byUser) {}

    /** Returns a conversation's skills, newest first. */
    List<Entry> list(Conversation conversation);

    /** Adds a skill as the newest, in place of an earlier entry for it. */
    void add(Conversation conversation, Entry entry);

    /** Forgets one skill of a conversation. */
    void remove(Conversation conversation, String skill);

    /** Forgets a conversation. */
    void clear(Conversation conversation);

    /** Forgets every conversation of a tenant, or throws. By default it returns false, which says that it cannot. */
    default boolean eraseTenant(String tenant) {
        return false;
    }
}
