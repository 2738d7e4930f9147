package io.skillregistry.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.SkillState;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.util.RawValue;

/**
 * The content of a skills.json. Its maps are never changed.
 *
 * @param otherKeys the top-level keys other than {@code skills}, each with its value's JSON exactly as it was written
 * @param tenant the value of the key {@code tenant}, which says whose states a tenant's file holds
 */
record StateDocument(
        SortedMap<String, SkillState> states,
        Map<String, String> otherKeys,
        @Nullable String tenant) {

    static final StateDocument EMPTY = new StateDocument(new TreeMap<>(), Map.of(), null);

    private static final String TENANT = "tenant";

    /** Says why a file cannot be trusted. */
    static final class Damaged extends Exception {
        final int line;

        Damaged(int line, String why) {
            super(why);
            this.line = line;
        }
    }

    /** Returns the document with one state set, or cleared if it is null. */
    StateDocument with(String name, @Nullable SkillState state) {
        if (states.get(name) == state) {
            return this;
        }
        SortedMap<String, SkillState> changed = new TreeMap<>(states);
        changed.compute(name, (key, old) -> state);
        return new StateDocument(changed, otherKeys, tenant);
    }

    /** Returns the document with the key that names its tenant. A restart needs it, and a hand edit may have dropped it. */
    StateDocument ownedBy(@Nullable String owner) {
        if (owner == null || owner.equals(tenant)) {
            return this;
        }
        Map<String, String> keys = new LinkedHashMap<>(otherKeys);
        keys.put(TENANT, Json.write(owner));
        return new StateDocument(states, keys, owner);
    }

    /** Writes the document as {@code san} does, with the names in order. */
    byte[] toBytes() {
        Map<String, String> words = new LinkedHashMap<>(2 * states.size());
        states.forEach((name, state) -> words.put(name, Layers.word(state)));
        Map<String, Object> document = new LinkedHashMap<>(Map.of("skills", words));
        otherKeys.forEach((key, json) -> document.put(key, new RawValue(json)));
        return (Json.write(document) + "\n").getBytes(UTF_8);
    }

    /** Reads a file's bytes. Returns null if they hold nothing but white space. */
    static @Nullable StateDocument parse(byte[] bytes) throws Damaged {
        DecodedText decoded = DecodedText.of(bytes);
        if (decoded.malformedLine() > 0) {
            throw new Damaged(decoded.malformedLine(), "it is not UTF-8");
        }
        return decoded.text().isBlank() ? null : Reader.document(decoded.text());
    }

    /**
     * Follows Jackson's tokens, since a tree would know neither a bad value's line nor the spelling of an unknown one. It
     * is a class of its own so that a start with no state file loads no class of Jackson.
     */
    private static final class Reader {

        static StateDocument document(String text) throws Damaged {
            SortedMap<String, SkillState> states = new TreeMap<>();
            Map<String, String> otherKeys = new LinkedHashMap<>();
            String tenant = null;
            int strayStateLine = 0;
            boolean hasSkills = false;
            try (JsonParser json = Json.parser(text)) {
                expect(json.nextToken() == JsonToken.START_OBJECT, json, "it is not an object like {\"skills\": {}}");
                for (String key = json.nextName(); key != null; key = json.nextName()) {
                    JsonToken token = json.nextToken();
                    if (key.equalsIgnoreCase("skills")) {
                        hasSkills = true;
                        readStates(json, states);
                        continue;
                    }
                    int line = json.currentTokenLocation().getLineNr();
                    String value = valueAsWritten(json, text);
                    otherKeys.put(key, value);
                    if (key.equals(TENANT)) {
                        tenant = token == JsonToken.VALUE_STRING ? json.getString() : null;
                    } else if (!hasSkills && value.matches("(?si).*\"disabled?\".*")) {
                        strayStateLine = line;
                    }
                }
                expect(json.nextToken() == null, json, "text follows the closing brace");
            } catch (JacksonException e) {
                throw new Damaged(Json.line(e), Json.reason(e));
            }
            if (!hasSkills && strayStateLine > 0) {
                throw new Damaged(strayStateLine, "its states are not under the key \"skills\"");
            }
            return new StateDocument(states, otherKeys, tenant);
        }

        private static void readStates(JsonParser json, Map<String, SkillState> states) throws Damaged {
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

        private static String valueAsWritten(JsonParser json, String text) {
            int start = (int) json.currentTokenLocation().getCharOffset();
            json.skipChildren();
            json.finishToken();
            return text.substring(start, (int) json.currentLocation().getCharOffset());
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
