package io.skillregistry.internal.parse;

import io.skillregistry.internal.text.Invisible;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.ScannerException;

/**
 * Builds strings, lists and maps from SnakeYAML's events. With no resolver and no constructor in the way, scalars keep
 * the text that was typed and no tag can make an object. SnakeYAML enforces its depth and alias limits only in the
 * composer, which is not used here, so this class enforces ours.
 */
final class YamlReader {

    /** What an alias stands for, with what it adds to the size and depth of the whole. */
    private record Anchor(Object value, long size, int height) {}

    private final String yaml;
    private final int firstLine;
    private final ParseLimits limits;
    private final List<Note> notes;
    private final ParserImpl parser;
    private final Map<String, Anchor> anchors = new HashMap<>();
    private int aliases;
    private long size;
    private int deepest;
    private Event last;
    private int markedPoints;
    private int markedChars;

    private YamlReader(String yaml, int firstLine, ParseLimits limits, List<Note> notes) {
        this.yaml = yaml;
        this.firstLine = firstLine;
        this.limits = limits;
        this.notes = notes;
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        this.parser = new ParserImpl(new StreamReader(new WholePairs(yaml)), options);
        this.last = parser.getEvent();
    }

    /** Returns the top-level fields by their key as typed, in file order. */
    static Map<String, Field> read(String yaml, int firstLine, ParseLimits limits, List<Note> notes) throws Unreadable {
        try {
            return new YamlReader(yaml, firstLine, limits, notes).document();
        } catch (MarkedYAMLException e) {
            // A missing colon or quote is noticed at the end of the text, far from where it belongs.
            boolean scanning = e instanceof ScannerException && e.getContextMark() != null;
            Mark mark = scanning ? e.getContextMark() : e.getProblemMark();
            throw Unreadable.syntax(
                    firstLine + (mark == null ? 0 : mark.getLine()), Text.cut(String.valueOf(e.getProblem()), 120));
        } catch (ReaderException e) {
            throw Unreadable.syntax(
                    firstLine - 1 + Text.lineAt(yaml, yaml.indexOf(e.getCodePoint())), "it holds a control character");
        } catch (YAMLException | IllegalArgumentException e) {
            // The second is how SnakeYAML refuses an escape that is no Unicode character.
            throw Unreadable.syntax(firstLine, Text.cut(String.valueOf(e.getMessage()), 120));
        }
    }

    private Map<String, Field> document() throws Unreadable {
        Map<String, Field> fields = new LinkedHashMap<>();
        if (parser.getEvent().is(Event.ID.StreamEnd)) {
            return fields;
        }
        Event start = parser.getEvent();
        if (!start.is(Event.ID.MappingStart)) {
            node(start, 1);
            throw Unreadable.syntax(line(start), "it has no keys");
        }
        Field previous = null;
        for (Event event = parser.getEvent(); !event.is(Event.ID.MappingEnd); event = parser.getEvent()) {
            String key = key(event, 1);
            int colon = key.indexOf(':');
            if (colon > 0 && ((ScalarEvent) event).isPlain() && Field.isKnown(Field.normal(key.substring(0, colon)))) {
                throw Unreadable.syntax(line(event), "a key has no space after its colon");
            }
            if (previous != null && ((ScalarEvent) event).isPlain() && previous.goesOnWith(key)) {
                throw Unreadable.syntax(line(event), "a wrapped line has no indent");
            }
            if (fields.remove(key) != null) {
                notes.add(repeated(key, line(event)));
            }
            previous = field(key, line(event));
            fields.put(key, previous);
        }
        parser.getEvent();
        Event end = parser.getEvent();
        if (!end.is(Event.ID.StreamEnd)) {
            throw Unreadable.syntax(line(end), "it holds a second document");
        }
        Field merge = fields.get("<<");
        if (merge != null) {
            Set<String> taken =
                    fields.keySet().stream().map(Field::normal).collect(Collectors.toCollection(HashSet::new));
            merge(merge.value(), merge.line(), fields, taken);
        }
        return fields;
    }

    /** SnakeYAML applies the merge key in its constructor. Without it, a merged opt-out from the model would be lost. */
    private static void merge(Object source, int line, Map<String, Field> fields, Set<String> taken) {
        if (source instanceof List<?> sources) {
            sources.forEach(each -> merge(each, line, fields, taken));
        } else if (source instanceof Map<?, ?> map) {
            map.forEach((name, value) -> {
                String key = name.toString();
                if (taken.add(Field.normal(key))) {
                    fields.put(key, new Field(key, value, value.toString(), line));
                }
            });
            merge(Objects.requireNonNullElse(map.get("<<"), ""), line, fields, taken);
        }
    }

    private static Note repeated(String key, int line) {
        return Note.warning(
                line, "The key " + Text.quote(key) + " is repeated, and the last one wins. Remove the others.");
    }

    private Field field(String key, int line) throws Unreadable {
        Event event = parser.getEvent();
        Object value = node(event, 1);
        if (!(value instanceof String text)) {
            int from = index(event.getStartMark());
            return new Field(key, value, yaml.substring(from, Math.max(from, index(last.getEndMark()))), line);
        }
        boolean prose = Field.isProse(Field.normal(key));
        if (event instanceof ScalarEvent scalar
                && scalar.isPlain()
                && (prose || Field.normal(key).equals("argument-hint"))) {
            if (scalar.getAnchor() != null && !yaml.contains("*" + scalar.getAnchor())) {
                throw Unreadable.syntax(line, "a value starts with &");
            }
            String rest = cutOff(index(event.getEndMark()), prose);
            if (!rest.isEmpty()) {
                notes.add(Note.warning(
                        line,
                        "YAML would cut " + Text.quote(key) + " at ' #'; it was kept whole. Put the value in quotes."));
                text = (text + rest).strip();
            }
        }
        return new Field(key, text, text, line);
    }

    /** Returns what YAML took for a comment after a plain value. On a line of its own, only {@code #word} is text. */
    private String cutOff(int from, boolean prose) {
        int end = Split.lineEnd(yaml, from);
        String rest = yaml.substring(from, end).stripLeading();
        if (!rest.isEmpty() && !(prose ? rest.startsWith("#") : isTag(rest))) {
            return "";
        }
        while (yaml.startsWith("\n ", end)
                && isTag(yaml.substring(end, Split.lineEnd(yaml, end + 1)).strip())) {
            end = Split.lineEnd(yaml, end + 1);
        }
        return yaml.substring(from, end).stripTrailing();
    }

    private static boolean isTag(String text) {
        return text.length() > 1
                && text.charAt(0) == '#'
                && Character.isLetterOrDigit(text.charAt(1))
                && !text.split(" ", 2)[0].endsWith(":");
    }

    private String key(Event event, int depth) throws Unreadable {
        if (node(event, depth) instanceof String key && event instanceof ScalarEvent) {
            return key;
        }
        throw Unreadable.syntax(line(event), "a key is not text");
    }

    private Object node(Event event, int depth) throws Unreadable {
        String anchor = ((NodeEvent) event).getAnchor();
        if (event instanceof AliasEvent) {
            last = event;
            return alias(anchor, depth, line(event));
        }
        long sizeBefore = size++;
        int deepestBefore = deepest;
        deepest = depth;
        Object value;
        if (event instanceof ScalarEvent scalar) {
            if (scalar.getTag() != null && scalar.getTag().startsWith("!")) {
                throw Unreadable.syntax(line(event), "a value starts with !");
            }
            size += scalar.getValue().length();
            // An escape in quotes spells what the file itself does not hold.
            value = scalar.isPlain() ? scalar.getValue() : Invisible.strip(scalar.getValue());
            if (!value.equals(scalar.getValue())) {
                notes.add(Note.invisible(line(event)));
            }
            last = event;
        } else {
            reach(depth + 1, line(event));
            value = event.is(Event.ID.SequenceStart) ? list(depth + 1) : map(depth + 1);
        }
        if (anchor != null) {
            anchors.put(anchor, new Anchor(value, size - sizeBefore, deepest - depth));
        }
        deepest = Math.max(deepest, deepestBefore);
        return value;
    }

    private List<Object> list(int depth) throws Unreadable {
        List<Object> items = new ArrayList<>();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            items.add(node(parser.getEvent(), depth));
        }
        last = parser.getEvent();
        return List.copyOf(items);
    }

    private Map<String, Object> map(int depth) throws Unreadable {
        Map<String, Object> entries = new LinkedHashMap<>();
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            Event event = parser.getEvent();
            String key = key(event, depth);
            if (entries.put(key, node(parser.getEvent(), depth)) != null) {
                notes.add(repeated(key, line(event)));
            }
        }
        last = parser.getEvent();
        return Collections.unmodifiableMap(new LinkedHashMap<>(entries));
    }

    private Object alias(String name, int depth, int line) throws Unreadable {
        Anchor anchor = anchors.get(name);
        if (anchor == null) {
            throw Unreadable.syntax(line, "a value starts with *");
        }
        if (++aliases > limits.aliases()) {
            throw Unreadable.limit(line, "The frontmatter has more than %d aliases", limits.aliases(), "aliases");
        }
        // A few aliases can stand for gigabytes, which whoever prints the frontmatter would pay for.
        size += anchor.size();
        if (size > limits.frontmatterBytes()) {
            throw Unreadable.limit(
                    line,
                    "With its aliases written out, the frontmatter is larger than %d bytes",
                    limits.frontmatterBytes(),
                    "frontmatter-size");
        }
        reach(depth + anchor.height(), line);
        return anchor.value();
    }

    private void reach(int depth, int line) throws Unreadable {
        if (depth > limits.depth()) {
            throw Unreadable.limit(
                    line, "The frontmatter is more than %d levels deep", limits.depth(), "frontmatter-depth");
        }
        deepest = Math.max(deepest, depth);
    }

    private int line(Event event) {
        return firstLine + event.getStartMark().getLine();
    }

    /** Marks count code points. Going on from the previous one keeps the whole read linear. */
    private int index(Mark mark) {
        markedChars = yaml.offsetByCodePoints(markedChars, mark.getIndex() - markedPoints);
        markedPoints = mark.getIndex();
        return markedChars;
    }

    /** Some SnakeYAML releases overrun their buffer when a read ends in the middle of an emoji. */
    private static final class WholePairs extends StringReader {

        WholePairs(String text) {
            super(text);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            int read = super.read(buffer, offset, length);
            return read > 1 && Character.isHighSurrogate(buffer[offset + read - 1]) ? read + (int) skip(-1) : read;
        }
    }
}
