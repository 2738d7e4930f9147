package io.skillregistry.agent;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chat model, for code that drives a {@link Turn} by itself, as an evaluation does. It only sends a request: it runs
 * no tool and keeps no memory. Must be safe for any number of threads.
 */
@FunctionalInterface
public interface ModelClient {

    /**
     * A tool that the model asks for.
     *
     * @param arguments the JSON that the model sent
     */
    record Call(String id, String tool, String arguments) {}

    /**
     * What the model said.
     *
     * @param tokens of the request and the reply together, or 0 if the provider does not say
     * @param original the provider's own message, which may hold signed reasoning that must be sent back
     */
    record Reply(
            String text,
            List<Call> calls,
            long tokens,
            @Nullable Object original) {}

    /**
     * Sends one request. Whatever this throws is taken as the provider's failure.
     *
     * @param earlier the reply behind each of the round's assistant messages, in order
     */
    Reply send(Turn.Round round, List<Reply> earlier);

    /** Returns the model's name, for reports. */
    default String name() {
        return "unnamed";
    }
}
