package io.skillregistry.internal.parse;

import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Turns a frontmatter's fields into a {@link Header}. */
final class KeyRules {

    static final int MAX_DESCRIPTION = 1024;
    private static final int MOST_NOTES = 20;

    private static final List<String> VITAL = List.of("name", "namespace", Spelling.OPT_OUT);
    private static final Field ABSENT = new Field("", "", "", 1);

    private final Map<String, Field> known = new HashMap<>();
    private final List<Map.Entry<String, Object>> all = new ArrayList<>();
    private final List<Note> notes;

    KeyRules(Map<String, Field> fields, List<Note> notes) {
        this.notes = notes;
        for (Field field : fields.values()) {
            // The same few keys stand in thousands of skills.
            all.add(Map.entry(field.key().intern(), field.value()));
            String key = Field.normal(field.key());
            Field earlier = Field.isKnown(key) ? known.put(key, field) : null;
            if (earlier != null) {
                // Other agents read only the specification's spelling, so that one wins.
                Field used = earlier.key().equals(key) ? earlier : field;
                known.put(key, used);
                notes.add(Note.warning(
                        field.line(),
                        Text.quote(earlier.key()) + " and " + Text.quote(field.key()) + " are one key, and "
                                + Text.quote(used.key()) + " is used. Remove the other."));
            }
        }
        if (known.size() < fields.size()) {
            fields.values().forEach(this::checkSpelling);
        }
    }

    /** Other misspelt keys are left to the author's check, but these would rename a skill or show it to a model. */
    private void checkSpelling(Field field) {
        String key = Field.normal(field.key());
        for (String vital : VITAL) {
            if (!known.containsKey(vital) && Spelling.isNear(key, vital)) {
                boolean used = vital.equals(Spelling.OPT_OUT);
                notes.add(Note.warning(
                        field.line(),
                        Text.quote(field.key()) + " is no key, and was " + (used ? "read as " : "ignored. It may mean ")
                                + Text.quote(vital) + ". Correct its spelling."));
                if (used) {
                    known.put(vital, field);
                }
            }
        }
    }

    /** Returns the description that the frontmatter gives, or {@code ""}. */
    String description() {
        Field field = field("description");
        String description = text(field);
        if (!(field.value() instanceof String)) {
            notes.add(Note.warning(
                    field.line(), "The description is a list or a map, and was read as text. Put it in quotes."));
        }
        if (description.codePointCount(0, description.length()) > MAX_DESCRIPTION) {
            notes.add(Note.info(
                    field.line(), "The description is over the specification's 1,024 characters. Shorten it."));
        }
        return description;
    }

    /** Returns the header. If anything is wrong with the file, it asks for the clues. */
    Header header(String description, Supplier<List<Map.Entry<String, Object>>> parseAgain, Supplier<Clues> damage) {
        // A value that is neither true nor false keeps the skill from the model, which is the safe guess.
        boolean modelInvocable = !flag(Spelling.OPT_OUT, false, true);
        boolean userInvocable = flag("user-invocable", true, true);
        Clues clues = Note.anyWarning(notes) ? damage.get() : Clues.NONE;
        return new Header(
                text(field("name")),
                field("name").line(),
                text(field("namespace")),
                description,
                text(field("when-to-use")),
                text(field("argument-hint")),
                words(field("allowed-tools")),
                words(field("arguments")),
                modelInvocable && !clues.optsOut(),
                userInvocable,
                LazyList.of(all, parseAgain),
                List.copyOf(
                        notes.size() <= MOST_NOTES
                                ? notes
                                : notes.stream()
                                        .sorted(Comparator.comparing((Note note) -> !note.isInvisibleText()))
                                        .limit(MOST_NOTES)
                                        .toList()),
                clues);
    }

    private Field field(String key) {
        return known.getOrDefault(key, ABSENT);
    }

    private static String text(Field field) {
        boolean blockList = field.value() instanceof List && field.text().startsWith("-");
        String text = Text.oneLine(blockList ? String.join(" ", items(field.value())) : field.text());
        return text.isEmpty() ? "" : text;
    }

    private static List<String> words(Field field) {
        List<String> words = field.value() instanceof String text ? split(text) : items(field.value());
        if (words.isEmpty()) {
            return List.of();
        }
        String joined = words.stream().map(word -> word.replace('\0', ' ')).collect(Collectors.joining("\0"));
        return LazyList.of(words, () -> List.of(joined.split("\0", -1)));
    }

    /** Returns a list's items or a map's keys. An item that is a map stands for its {@code name}, if it has one. */
    private static List<String> items(Object value) {
        List<String> items = new ArrayList<>();
        for (Object item : value instanceof Map<?, ?> map ? map.keySet() : (List<?>) value) {
            Object name = item instanceof Map<?, ?> map ? map.get("name") : null;
            String text = Text.oneLine(String.valueOf(name == null ? item : name));
            if (!text.isEmpty()) {
                items.add(text);
            }
        }
        return items;
    }

    /** Splits at commas and spaces outside parentheses. Brackets around the whole are those of a repaired list. */
    private static List<String> split(String typed) {
        String text = typed.startsWith("[") && typed.endsWith("]") ? typed.substring(1, typed.length() - 1) : typed;
        List<String> words = new ArrayList<>();
        int start = 0;
        int open = 0;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : ',';
            if (c == '(' || c == ')') {
                open = Math.max(0, open + (c == '(' ? 1 : -1));
            } else if (i == text.length() || (open == 0 && (c == ',' || Character.isWhitespace(c)))) {
                if (i > start) {
                    String word = text.substring(start, i);
                    boolean quoted = word.length() > 2
                            && "\"'".indexOf(word.charAt(0)) >= 0
                            && word.endsWith(word.substring(0, 1));
                    words.add(quoted ? word.substring(1, word.length() - 1) : word);
                }
                start = i + 1;
            }
        }
        return words;
    }

    private boolean flag(String key, boolean absent, boolean guess) {
        Field field = field(key);
        return switch (text(field).toLowerCase(Locale.ROOT)) {
            case "" -> absent;
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> {
                notes.add(Note.warning(
                        field.line(),
                        Text.quote(key) + " is " + Text.quote(field.text()) + ", and was read as " + guess
                                + ". Write true or false."));
                yield guess;
            }
        };
    }
}
