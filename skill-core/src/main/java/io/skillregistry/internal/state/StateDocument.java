package io.skillregistry.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.SkillState;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * The content of a skills.json.
 *
 * @param others the top-level entries other than {@code skills}: each key with its value's JSON, as it was written
 */
record StateDocument(Frozen states, List<Map.Entry<String, String>> others) {

    static final StateDocument EMPTY = new StateDocument(Frozen.EMPTY, List.of());

    private static final String TENANT = "tenant";

    /** Why a file cannot be trusted. */
    static final class Damaged extends Exception {
        final int line;

        Damaged(int line, String why) {
            super(why);
            this.line = line;
        }
    }

    StateDocument with(String name, @Nullable SkillState state) {
        return new StateDocument(states.with(name, state), others);
    }

    /** Returns whose states a tenant's file holds. */
    Optional<String> tenant() {
        return others.stream()
                .filter(entry ->
                        entry.getKey().equals(TENANT) && entry.getValue().startsWith("\""))
                .findFirst()
                .map(entry -> Syntax.string(entry.getValue()));
    }

    /** Returns it with the key that says whose it is, which a restart needs and a hand edit may have dropped. */
    StateDocument ownedBy(@Nullable String tenant) {
        if (tenant == null || others.stream().anyMatch(entry -> entry.getKey().equals(TENANT))) {
            return this;
        }
        StringBuilder json = new StringBuilder();
        Json.quote(tenant, json);
        return new StateDocument(
                states,
                Stream.concat(others.stream(), Stream.of(Map.entry(TENANT, json.toString())))
                        .toList());
    }

    /**
     * Returns what {@link #toBytes} would with one entry's state changed, from what it gave for this document. For
     * thousands of entries that is many times quicker.
     */
    byte[] respell(byte[] before, String name, SkillState state) {
        int end = 0;
        // Two lines stand above the first entry, and each entry's line ends in its state.
        for (int lines = 3 + states.position(name); lines > 0; lines--) {
            end = next(before, '\n', end + 1, 1);
        }
        end = next(before, '"', end, -1);
        int start = next(before, '"', end - 1, -1) + 1;
        byte[] word = Layers.word(state).getBytes(UTF_8);
        return ByteBuffer.allocate(before.length - (end - start) + word.length)
                .put(before, 0, start)
                .put(word)
                .put(before, end, before.length - end)
                .array();
    }

    private static int next(byte[] bytes, char wanted, int from, int step) {
        int at = from;
        while (bytes[at] != wanted) {
            at += step;
        }
        return at;
    }

    /** Writes it as {@code san} does: sorted, and indented by two spaces. */
    byte[] toBytes() {
        StringBuilder json = new StringBuilder(64 + 48 * states.size()).append("{\n  \"skills\": {");
        int empty = json.length();
        states.forEach((name, state) -> {
            Json.quote(name, json.append(json.length() == empty ? "\n    " : ",\n    "));
            json.append(": \"").append(Layers.word(state)).append('"');
        });
        json.append(states.isEmpty() ? "}" : "\n  }");
        for (Map.Entry<String, String> other : others) {
            Json.quote(other.getKey(), json.append(",\n  "));
            json.append(": ").append(other.getValue());
        }
        return json.append("\n}\n").toString().getBytes(UTF_8);
    }

    /** Reads a file's bytes; null if there is nothing in them but white space. */
    static @Nullable StateDocument parse(byte[] bytes) throws Damaged {
        DecodedText decoded = DecodedText.of(bytes);
        if (decoded.malformedLine() > 0) {
            throw new Damaged(decoded.malformedLine(), "it is not UTF-8");
        }
        return decoded.text().isBlank() ? null : Syntax.document(decoded.text());
    }

    /** Apart, so that a start with no state file loads no class of Jackson. */
    private static final class Syntax {

        static StateDocument document(String text) throws Damaged {
            Map<String, SkillState> states = new HashMap<>();
            List<Map.Entry<String, String>> others = new ArrayList<>();
            int strayLine = 0;
            boolean hasSkills = false;
            try (JsonParser json = Json.parser(text)) {
                expect(json.nextToken() == JsonToken.START_OBJECT, json, "it is not an object like {\"skills\": {}}");
                for (String key = json.nextName(); key != null; key = json.nextName()) {
                    json.nextToken();
                    if (key.equalsIgnoreCase("skills")) {
                        hasSkills = true;
                        states(json, states);
                    } else {
                        int line = json.currentTokenLocation().getLineNr();
                        String value = raw(json, text);
                        others.add(Map.entry(key, value));
                        strayLine =
                                value.toLowerCase(Locale.ROOT).matches("(?s).*\"disabled?\".*") && !key.equals(TENANT)
                                        ? line
                                        : strayLine;
                    }
                }
                expect(json.nextToken() == null, json, "text follows the closing brace");
            } catch (JacksonException e) {
                throw new Damaged(Json.line(e), Json.reason(e));
            }
            if (!hasSkills && strayLine > 0) {
                throw new Damaged(strayLine, "its states are not under the key \"skills\"");
            }
            return new StateDocument(Frozen.of(states), List.copyOf(others));
        }

        private static void states(JsonParser json, Map<String, SkillState> states) throws Damaged {
            // Go writes a map that was never made as null.
            if (json.currentToken() == JsonToken.VALUE_NULL) {
                return;
            }
            expect(json.currentToken() == JsonToken.START_OBJECT, json, "\"skills\" is not an object");
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                json.nextToken();
                SkillState state = switch (json.getString().strip().toLowerCase(Locale.ROOT)) {
                    case "disable", "disabled" -> SkillState.DISABLE;
                    case "enable", "enabled" -> SkillState.ENABLE;
                    case "active" -> SkillState.ACTIVE;
                    default -> throw damaged(json, Text.quote(json.getString()) + " is not disable, enable or active");
                };
                SkillState earlier = states.put(name, state);
                if (earlier != null && earlier != state) {
                    throw damaged(json, Text.quote(name) + " has two different states");
                }
            }
        }

        private static String raw(JsonParser json, String text) {
            int start = (int) json.currentTokenLocation().getCharOffset();
            json.skipChildren();
            json.finishToken();
            return text.substring(start, (int) json.currentLocation().getCharOffset());
        }

        static String string(String literal) {
            try (JsonParser json = Json.parser(literal)) {
                json.nextToken();
                return json.getString();
            }
        }

        private static void expect(boolean holds, JsonParser json, String otherwise) throws Damaged {
            if (!holds) {
                throw damaged(json, otherwise);
            }
        }

        private static Damaged damaged(JsonParser json, String why) {
            return new Damaged(json.currentTokenLocation().getLineNr(), why);
        }
    }
}
