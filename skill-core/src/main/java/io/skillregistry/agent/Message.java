package io.skillregistry.agent;

import java.util.List;

/**
 * One message of a conversation, as far as skills are concerned. A tool call and its result are one message.
 *
 * @param text what was said, or a tool's result
 * @param tool the tool's name; like the call's id and arguments, it is {@code ""} in other roles
 * @param arguments the JSON that the model called the tool with
 */
public record Message(Role role, String text, String callId, String tool, String arguments) {

    /** Who a message is from. */
    public enum Role {
        /** The application's standing instructions. */
        SYSTEM,
        /** A person. */
        USER,
        /** The model. */
        ASSISTANT,
        /** A tool that the model called. */
        TOOL
    }

    /** Makes a message that is not a tool's. */
    public static Message of(Role role, String text) {
        return new Message(role, text, "", "", "");
    }

    /** Makes the message for a tool call and its result. */
    public static Message toolResult(String callId, String tool, String arguments, String result) {
        return new Message(Role.TOOL, result, callId, tool, arguments);
    }

    /**
     * Makes the message for a result, where a framework keeps the calls in the reply before it. Some providers give every
     * call the same id, so results are matched to calls in order.
     *
     * @param unanswered that reply's calls which have no result yet. The one that this result answers is removed.
     */
    public static Message answering(List<ModelClient.Call> unanswered, String callId, String tool, String result) {
        for (int i = 0; i < unanswered.size(); i++) {
            if (unanswered.get(i).id().equals(callId)
                    && unanswered.get(i).tool().equals(tool)) {
                return toolResult(callId, tool, unanswered.remove(i).arguments(), result);
            }
        }
        return toolResult(callId, tool, "", result);
    }

    /** Returns the index of the user's latest message, or -1. */
    static int latestOfUser(List<Message> messages) {
        return messages.stream().map(Message::role).toList().lastIndexOf(Role.USER);
    }

    Message withText(String changed) {
        return new Message(role, changed, callId, tool, arguments);
    }

    /** Returns whether this is what the user or the model said. */
    boolean isDialogue() {
        return role == Role.USER || role == Role.ASSISTANT;
    }
}
