package io.skillregistry.agent;

/** Where the list of skills goes in a request. This decides how much of a conversation a provider can cache. */
public enum Placement {
    /** After the text of the first user message, so that each request starts as the one before it did. */
    FIRST_MESSAGE,
    /** At the end of the system prompt, where it stays cached when old messages drop out of the history. */
    SYSTEM,
    /** After the text of the latest user message, ranked for that message. It is paid for again on each turn. */
    LATEST_MESSAGE
}
