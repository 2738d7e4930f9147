package io.skillregistry.internal.prompt;

import io.skillregistry.SkillException;
import io.skillregistry.internal.parse.Markdown;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts arguments and folders into a body, in one pass, so that nothing put in is expanded again. */
public final class Substitution {

    /** A body can name its arguments thousands of times. */
    private static final int MAX_GROWTH = 8 << 20;

    private static final int MAX_NAME = 64;

    private static final Pattern PLACEHOLDER = Pattern.compile(
            "\\$\\{CLAUDE_(?<variable>\\w++)}|(?<base>\\$?\\{baseDir})|(?<escape>\\\\)?\\$(?:ARGUMENTS\\[(?<index>\\d{1,9})]|(?<word>\\w++))");

    /** A number that is no argument's: an amount such as $0.80 or $1,000, or a spreadsheet's row as in $B$2. */
    private static final Pattern AMOUNT_OR_ROW = Pattern.compile("\\$\\d++[.,]\\d|(?<=\\b[A-Z]{1,3})\\$");

    /** More than one digit alone, which could be a shell's parameter. */
    private static final Pattern PRICE = Pattern.compile("\\$\\d(?:\\w|[.,]\\d|/[a-z])");

    private Substitution() {}

    /**
     * Returns the body with its placeholders filled.
     *
     * @param variables gives the value of <code>${CLAUDE_X}</code> for {@code X}, or null to leave it as typed
     */
    static String apply(
            String body, String typed, List<String> declared, Function<String, @Nullable String> variables) {
        List<String> words = split(typed);
        Map<String, Integer> names = new HashMap<>();
        for (int i = 0; i < declared.size(); i++) {
            names.putIfAbsent(declared.get(i), i);
        }
        // In a body that uses its names, $1 is awk's or the shell's.
        boolean byNumber = !declared.isEmpty()
                && PLACEHOLDER
                        .matcher(body)
                        .results()
                        .noneMatch(each ->
                                body.charAt(each.start()) == '$' && longestName(body, each.start() + 1, names) >= 0);
        StringBuilder out = new StringBuilder();
        Matcher found = PLACEHOLDER.matcher(body);
        Map<String, String> values = new HashMap<>();
        BitSet code = null;
        boolean taken = false;
        int copied = 0;
        while (found.find(copied)) {
            out.append(body, copied, found.start());
            copied = found.end();
            if (found.group("variable") != null || found.group("base") != null) {
                String name = Objects.requireNonNullElse(found.group("variable"), "SKILL_DIR");
                out.append(values.computeIfAbsent(
                        name, key -> Objects.requireNonNullElse(variables.apply(key), found.group())));
                continue;
            }
            String word = found.group("word");
            int dollar = found.group("escape") == null ? found.start() : found.start() + 1;
            int named = word == null ? -1 : longestName(body, dollar + 1, names);
            boolean numbered = word == null || (byNumber && word.matches("\\d{1,9}"));
            copied = named < 0 ? copied : dollar + 1 + declared.get(named).length();
            String value;
            if ("ARGUMENTS".equals(word)) {
                value = typed;
            } else if (named >= 0) {
                value = named < words.size() ? words.get(named) : "";
            } else if (numbered) {
                int index = Integer.parseInt(word == null ? found.group("index") : word);
                boolean literal = word != null && standsAt(AMOUNT_OR_ROW, body, dollar);
                value = index < words.size() && !literal ? words.get(index) : null;
            } else {
                // Authors write \$2.50 to protect a price from Claude Code. In code, the backslash is the language's.
                boolean price = dollar > found.start() && standsAt(PRICE, body, dollar);
                code = price && code == null ? Markdown.code(body) : code;
                out.append(body, price && code != null && !code.get(dollar) ? dollar : found.start(), copied);
                continue;
            }
            if (value == null || dollar > found.start()) {
                out.append(body, dollar, copied);
            } else {
                out.append(value);
                taken = true;
            }
            if (out.length() - typed.length() - body.length() > MAX_GROWTH) {
                throw new SkillException(
                        "With these arguments the instructions grow by more than 8 million characters. Shorten the arguments.");
            }
        }
        out.append(body, copied, body.length());
        if (!taken && !typed.isBlank()) {
            out.append(body.isEmpty() ? "" : "\n\n").append("ARGUMENTS: ").append(typed);
        }
        return out.toString();
    }

    private static boolean standsAt(Pattern pattern, String body, int at) {
        return pattern.matcher(body)
                .useTransparentBounds(true)
                .region(at, body.length())
                .lookingAt();
    }

    /** Returns which declared name stands at the index as a whole word, or -1. A name may hold hyphens. */
    private static int longestName(String body, int at, Map<String, Integer> names) {
        int best = -1;
        for (int end = at + 1; !names.isEmpty() && end <= Math.min(body.length(), at + MAX_NAME); end++) {
            char next = end < body.length() ? body.charAt(end) : ' ';
            if (next != '_' && (next > 'z' || !Character.isLetterOrDigit(next))) {
                best = names.getOrDefault(body.substring(at, end), best);
                if (next != '-') {
                    break;
                }
            }
        }
        return best;
    }

    /**
     * Splits with shell quoting. People also type prose and Windows paths, so an apostrophe, an inch mark and a quote
     * that never closes are letters, and a backslash escapes only a space, a quote or itself.
     */
    public static List<String> split(String typed) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        int lastSingle = typed.lastIndexOf('\'');
        while (lastSingle >= 0 && isApostrophe(typed, lastSingle)) {
            lastSingle = typed.lastIndexOf('\'', lastSingle - 1);
        }
        int lastDouble = typed.lastIndexOf('"');
        boolean inWord = false;
        char quote = ' ';
        for (int i = 0; i < typed.length(); i++) {
            char c = typed.charAt(i);
            if (quote == ' ' && Character.isWhitespace(c)) {
                if (inWord) {
                    words.add(word.toString());
                    word.setLength(0);
                }
                inWord = false;
                continue;
            }
            inWord = true;
            if (c == '\\'
                    && quote != '\''
                    && i + 1 < typed.length()
                    && (quote == '"' ? "\"\\" : " '\"\\").indexOf(typed.charAt(i + 1)) >= 0) {
                word.append(typed.charAt(++i));
            } else if (quote == ' '
                    && ((c == '\'' && i < lastSingle) || (c == '"' && i < lastDouble))
                    && !endsAWord(typed, i)) {
                quote = c;
            } else if (quote != ' ' && c == quote && !isApostrophe(typed, i)) {
                quote = ' ';
            } else {
                word.append(c);
            }
        }
        if (inWord) {
            words.add(word.toString());
        }
        return words;
    }

    /** Returns whether the quote at an index follows a word, as in "dogs' day", or a number, as in 5". */
    private static boolean endsAWord(String typed, int at) {
        char before = at == 0 ? ' ' : typed.charAt(at - 1);
        return typed.charAt(at) == '"' ? Character.isDigit(before) : Character.isLetterOrDigit(before);
    }

    private static boolean isApostrophe(String typed, int at) {
        return typed.charAt(at) == '\''
                && endsAWord(typed, at)
                && at + 1 < typed.length()
                && Character.isLetter(typed.charAt(at + 1));
    }
}
