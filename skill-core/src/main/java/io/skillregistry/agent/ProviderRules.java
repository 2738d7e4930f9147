package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What providers refuse or drop, whichever framework sends the request. An adapter reads the options, and asks here. */
public final class ProviderRules {

    /** Why a request cannot have tools. See {@link Turn#omitTools}. */
    public enum NoTools {
        GEMINI_CACHED_CONTENT("Gemini refuses tools beside cached content."),
        GEMINI_JSON(
                "Gemini may refuse tools beside JSON output. If your model takes both, set the parameter TOOLS to true."),
        GEMINI_SEARCH(
                "Gemini may refuse tools beside Google Search. If your model takes both, set the parameter TOOLS to true."),
        OPENAI_REASONING(
                "OpenAI's Chat Completions refuses tools while this model reasons. Set the reasoning effort to none, or use the Responses API."),
        TOOL_CHOICE("The request's tool choice is none."),
        NO_TOOL_LOOP("The client has no ToolCallingAdvisor.");

        final String why;

        NoTools(String why) {
            this.why = why;
        }
    }

    private static final Pattern GPT = Pattern.compile("gpt-(\\d{1,2})(?:\\.(\\d{1,2}))?(?!\\d).*");

    /** Ollama's window on most machines, in tokens. */
    private static final int OLLAMA_WINDOW = 4096;

    /** The tokens that are kept free for the reply, and for each image. */
    private static final int REPLY = 1024;

    private static final Set<Integer> LOGGED_WINDOWS = ConcurrentHashMap.newKeySet();

    private ProviderRules() {}

    /**
     * Returns whether OpenAI's Chat Completions refuses tools. It does from GPT-5.4 while the model reasons, and from
     * GPT-5.6 the model reasons unless it is told not to.
     *
     * @param effort the reasoning effort, or {@code ""} if none is set
     */
    public static boolean openAiRefusesTools(String model, String effort) {
        Matcher gpt = GPT.matcher(model);
        if (!gpt.matches() || effort.equalsIgnoreCase("none")) {
            return false;
        }
        int version = 100 * Integer.parseInt(gpt.group(1)) + Integer.parseInt(requireNonNullElse(gpt.group(2), "0"));
        // Azure calls GPT-3.5 "gpt-35".
        return version != 3500 && version >= (effort.isEmpty() ? 506 : 504);
    }

    /**
     * Returns the window that Ollama must be asked for, if its default may not hold a round. Ollama drops the oldest
     * messages that do not fit, the user's question among them, and tells nobody.
     *
     * @param given the messages before skills were added
     * @param tools all tools of the request, the application's included
     * @param chosen the window that the application has set, which is never changed
     * @throws IllegalStateException if what skills add pushes the question out of the chosen window
     */
    public static OptionalInt ollamaWindow(
            List<Message> given, Turn.Round round, List<Tool> tools, @Nullable Integer chosen) {
        if (round.tools().isEmpty() && round.messages().equals(given)) {
            return OptionalInt.empty();
        }
        long toolBytes =
                tools.stream().mapToLong(tool -> bytes(tool.toString())).sum();
        // A token is three to five bytes of most text.
        long most = (toolBytes + bytes(round.messages().stream())) / 3
                + REPLY * (1L + round.images().size());
        if (chosen == null) {
            return most <= OLLAMA_WINDOW ? OptionalInt.empty() : OptionalInt.of(largerWindow(most));
        }
        String fix = " Ollama's window of " + chosen + " tokens. Raise num-ctx to " + most + ", or leave it unset.";
        Stream<Message> own =
                latestTurn(given).filter(message -> !message.tool().matches(Tool.SKILL + "|" + Tool.READ_FILE));
        if ((toolBytes + bytes(latestTurn(round.messages()))) / 5 > chosen && bytes(own) / 5 <= chosen) {
            throw new IllegalStateException("With its skills the user's message does not fit" + fix);
        }
        if (most - REPLY > chosen) {
            SkillAgent.LOG.log(
                    Level.WARNING, "Messages may be dropped, because with its skills a request may not fit" + fix);
        }
        return OptionalInt.empty();
    }

    /** Ollama loads the model again for each new size, so the sizes are powers of two. */
    private static int largerWindow(long tokens) {
        int window = (int) Long.highestOneBit(tokens - 1) * 2;
        if (LOGGED_WINDOWS.add(window)) {
            SkillAgent.LOG.log(
                    Level.WARNING,
                    "With its skills a request may not fit Ollama's default window, so it asks for " + window
                            + " tokens. Set the model's num-ctx to choose one size for all requests.");
        }
        return window;
    }

    private static Stream<Message> latestTurn(List<Message> messages) {
        return messages.stream().skip(Math.max(0, Message.latestOfUser(messages)));
    }

    private static long bytes(Stream<Message> messages) {
        return messages.mapToLong(message -> bytes(message.text()) + bytes(message.arguments()))
                .sum();
    }

    private static long bytes(String text) {
        return text.getBytes(UTF_8).length;
    }
}
