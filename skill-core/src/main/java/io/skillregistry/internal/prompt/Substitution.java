package io.skillregistry.internal.prompt;

import io.skillregistry.SkillException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts arguments and folders into a body, in one pass, so that nothing put in is expanded again. */
public final class Substitution {

    /** A body can name its arguments thousands of times. */
    private static final int MAX_GROWTH = 8 << 20;

    private static final int MAX_NAME = 64;

    private static final Pattern PLACEHOLDER = Pattern.compile(
            "(?<skill>\\$\\{CLAUDE_SKILL_DIR}|\\$?\\{baseDir})|(?<plugin>\\$\\{CLAUDE_PLUGIN_ROOT})|(?<escape>\\\\)?\\$(?:ARGUMENTS\\[(?<index>\\d{1,9})]|(?<word>\\w++))");

    private Substitution() {}

    static String apply(
            String body,
            String typed,
            List<String> declared,
            Supplier<String> skillFolder,
            Supplier<String> pluginFolder) {
        List<String> words = split(typed);
        Map<String, Integer> names = new HashMap<>();
        for (int i = 0; i < declared.size(); i++) {
            names.putIfAbsent(declared.get(i), i);
        }
        StringBuilder out = new StringBuilder();
        Matcher found = PLACEHOLDER.matcher(body);
        boolean taken = false;
        int copied = 0;
        while (found.find(copied)) {
            out.append(body, copied, found.start());
            copied = found.end();
            if (found.group("skill") != null || found.group("plugin") != null) {
                out.append(found.group("skill") != null ? skillFolder.get() : pluginFolder.get());
                continue;
            }
            String word = found.group("word");
            int dollar = found.group("escape") == null ? found.start() : found.start() + 1;
            int named = word == null ? -1 : longestName(body, dollar + 1, names);
            boolean numbered = word == null || (!declared.isEmpty() && word.matches("\\d{1,9}"));
            copied = named < 0 ? copied : dollar + 1 + declared.get(named).length();
            String value;
            if ("ARGUMENTS".equals(word)) {
                value = typed;
            } else if (named >= 0) {
                value = named < words.size() ? words.get(named) : "";
            } else if (numbered) {
                int index = Integer.parseInt(word == null ? found.group("index") : word);
                value = index < words.size() ? words.get(index) : null;
            } else {
                out.append(found.group());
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
     * Splits with shell quoting. People also type prose and Windows paths, so a quote that never closes is a letter, and
     * a backslash escapes only a space, a quote or itself.
     */
    public static List<String> split(String typed) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        int lastSingle = typed.lastIndexOf('\'');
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
            } else if (quote == ' ' && ((c == '\'' && i < lastSingle) || (c == '"' && i < lastDouble))) {
                quote = c;
            } else if (quote != ' ' && c == quote) {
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
}
