package io.skillregistry.internal.parse;

import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites invalid YAML as its author meant it. The text is cut into entries, one for each key. An entry that SnakeYAML
 * accepts stays as it is, and the value of any other is put in quotes. Every line keeps its number.
 */
final class Repair {

    private static final Pattern KEY = Pattern.compile(
            "([\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*+|\"[^\"]++\"|'[^']++'|<<)[ \\t]*+([:\uFF1A])(.*+)", Pattern.DOTALL);
    private static final Pattern NOT_PRINTABLE =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\u2028\\u2029\\uFFFE\\uFFFF&&[^\\n\\t]]");
    private static final Pattern BLOCK_HEADER = Pattern.compile("[|>][+\\-1-9]{0,2}( ++#.*+)?");
    private static final Pattern ANCHOR = Pattern.compile("(?<=[:-] )&([\\w-]++)");
    private static final Pattern ALIAS =
            Pattern.compile("(?<=[ \\[,])\\*([\\w-]++)(?=[,\\]}]| *+$)", Pattern.MULTILINE);

    /** A key, the rest of its line, and the lines up to the next key. */
    private record Pending(String key, String inline, int indent, int line, List<String> below) {}

    private final ParseLimits limits;
    private final List<Note> notes;
    private final Set<String> anchors;

    private Repair(String yaml, ParseLimits limits, List<Note> notes) {
        this.limits = limits;
        this.notes = notes;
        this.anchors = names(ANCHOR, yaml);
        anchors.retainAll(names(ALIAS, yaml));
    }

    private static Set<String> names(Pattern pattern, String yaml) {
        return pattern.matcher(yaml)
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Returns the repaired text, and adds a note for each value that it put in quotes. */
    static String of(String yaml, int firstLine, ParseLimits limits, List<Note> notes) throws Unreadable {
        List<String> lines = NOT_PRINTABLE
                .matcher(yaml)
                .replaceAll(" ")
                .lines()
                .map(line -> Split.isFence(line) ? "" : indentWithSpaces(line))
                .toList();
        return String.join("\n", new Repair(yaml, limits, notes).mapping(lines, firstLine, 1)) + "\n";
    }

    private static String indentWithSpaces(String line) {
        int end = 0;
        while (end < line.length() && " \t\u00A0\u3000".indexOf(line.charAt(end)) >= 0) {
            end++;
        }
        return " ".repeat(end) + line.substring(end);
    }

    private List<String> mapping(List<String> lines, int firstLine, int depth) throws Unreadable {
        List<String> out = new ArrayList<>();
        Pending current = null;
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            Matcher key = KEY.matcher(line.stripLeading());
            if (key.matches() && startsEntry(key, indent(line), current)) {
                if (current != null) {
                    out.addAll(mend(current, depth));
                }
                String inline = key.group(3).replaceFirst("^\u00A0++", "").strip();
                current = new Pending(key.group(1), inline, indent(line), firstLine + i, new ArrayList<>());
            } else if (current == null) {
                out.add(line);
            } else {
                current.below().add(line.substring(Math.min(current.indent(), indent(line))));
            }
        }
        if (current != null) {
            out.addAll(mend(current, depth));
        }
        return out;
    }

    private static boolean startsEntry(Matcher key, int indent, @Nullable Pending current) {
        String rest = key.group(3);
        boolean known = Field.isKnown(Field.normal(key.group(1)));
        boolean spaced = key.group(2).equals(":") && (rest.isEmpty() || Character.isWhitespace(rest.charAt(0)));
        if (!known && !spaced && (rest.startsWith("//") || !key.group(1).matches("[a-z][a-z_-]*+"))) {
            return false;
        }
        if (current == null || indent <= current.indent()) {
            return true;
        }
        // Indented: a stray indent, unless the entry above opens a block or is a sentence that goes on.
        boolean opensBlock =
                current.inline().isEmpty() || "|>{[&#".indexOf(current.inline().charAt(0)) >= 0;
        String first = current.below().stream()
                .limit(5)
                .filter(line -> !line.isBlank())
                .findFirst()
                .orElse("");
        boolean leavesBlock = indent - current.indent() < indent(first)
                || first.stripLeading().startsWith("- ");
        boolean inProse = Field.isProse(Field.normal(current.key()));
        // A sentence may wrap just before "name:", and must not rename the skill.
        boolean renames = inProse && Field.normal(key.group(1)).startsWith("name");
        return (known && ((isOneValue(current) && !renames) || leavesBlock)) || (!opensBlock && !inProse);
    }

    private static boolean isOneValue(Pending entry) {
        String inline = entry.inline();
        return !inline.isEmpty()
                && "|>&#".indexOf(inline.charAt(0)) < 0
                && (!inline.startsWith("{") || inline.endsWith("}"));
    }

    private List<String> mend(Pending entry, int depth) throws Unreadable {
        List<String> lines = with(entry.key() + ": " + entry.inline(), entry.below());
        boolean prose = depth == 1 && Field.isProse(Field.normal(entry.key()));
        if (isValid(lines, entry.line())) {
            return lines;
        }
        if (entry.inline().isEmpty() && !prose && depth < limits.depth()) {
            List<Note> before = List.copyOf(notes);
            List<String> nested = with(entry.key() + ":", nested(entry, depth));
            if (isValid(nested, entry.line())) {
                return nested;
            }
            notes.subList(before.size(), notes.size()).clear();
        }
        notes.add(
                Note.warning(
                        entry.line(),
                        "The value of " + Text.quote(entry.key())
                                + " is not valid YAML, and was read as plain text. Put it in quotes, and indent any wrapped lines."));
        String first = BLOCK_HEADER.matcher(entry.inline()).matches() ? "" : entry.inline();
        String value = with(first, entry.below()).stream()
                .filter(line -> line.equals(first) || !line.startsWith("# "))
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining(" "));
        return with(
                entry.key() + ": " + quoted(value),
                Collections.nCopies(entry.below().size(), ""));
    }

    private List<String> nested(Pending entry, int depth) throws Unreadable {
        List<String> out = new ArrayList<>();
        if (entry.below().stream()
                .filter(line -> !line.isBlank())
                .allMatch(line -> line.stripLeading().startsWith("- "))) {
            for (String line : entry.below()) {
                String item = line.strip();
                out.add(
                        item.isEmpty() || isValid(List.of("items:", item), entry.line())
                                ? item
                                : "- " + quoted(item.substring(1).strip()));
            }
        } else {
            mapping(entry.below(), entry.line() + 1, depth + 1).forEach(line -> out.add("  " + line));
        }
        return out;
    }

    private boolean isValid(List<String> lines, int line) throws Unreadable {
        // An entry alone cannot see the anchors of the others.
        String alone = ALIAS.matcher(String.join("\n", lines))
                .replaceAll(alias -> anchors.contains(alias.group(1)) ? "x" : "$0");
        alone = ANCHOR.matcher(alone).replaceAll(anchor -> anchors.contains(anchor.group(1)) ? "" : "$0");
        try {
            YamlReader.read(alone, line, limits, new ArrayList<>());
            return true;
        } catch (Unreadable e) {
            if (!e.repairable()) {
                throw e;
            }
            return false;
        }
    }

    private static String quoted(String value) {
        return "'" + withoutOuterQuotes(value).replace("'", "''") + "'";
    }

    /** Drops the quotes around {@code "a "b" c"} and {@code 'it's'}, but not those of {@code "a" or "b"}. */
    private static String withoutOuterQuotes(String value) {
        char quote = value.length() < 2 ? ' ' : value.charAt(0);
        if ((quote != '"' && quote != '\'') || value.charAt(value.length() - 1) != quote) {
            return value;
        }
        String inner = value.substring(1, value.length() - 1);
        int next = inner.indexOf(quote);
        boolean closesFirstWord = next > 0
                && inner.charAt(next - 1) != ' '
                && next + 1 < inner.length()
                && !Character.isLetterOrDigit(inner.charAt(next + 1));
        return closesFirstWord ? value : inner;
    }

    private static List<String> with(String first, List<String> rest) {
        List<String> lines = new ArrayList<>(rest.size() + 1);
        lines.add(first);
        lines.addAll(rest);
        return lines;
    }

    private static int indent(String line) {
        return line.length() - line.stripLeading().length();
    }
}
