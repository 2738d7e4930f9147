package io.skillregistry.internal.parse;

import java.util.BitSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells code from prose in a Markdown text. */
public final class Markdown {

    private static final Pattern FENCE = Pattern.compile("[ \\t>]*+(?:(?:[-*]|\\d++\\.) ++)?(`{3,}+|~{3,}+)([^`]*+)");
    private static final Pattern SPAN = Pattern.compile("(?<!`)`++[^`\\n]++`++");

    private Markdown() {}

    /** Returns the indexes of the characters that are in fenced blocks. */
    public static BitSet fenced(String text) {
        return fenced(text, language -> true);
    }

    /** Like {@link #fenced(String)}, for the blocks whose language passes the test. With none, it is {@code ""}. */
    public static BitSet fenced(String text, Predicate<String> language) {
        BitSet code = new BitSet();
        Matcher fence = FENCE.matcher(text);
        String open = null;
        boolean wanted = false;
        for (int at = 0; at < text.length(); at = Split.lineEnd(text, at) + 1) {
            int end = Split.lineEnd(text, at);
            boolean isFence = fence.region(at, end).matches();
            wanted = (isFence && open == null) ? language.test(fence.group(2).strip()) : wanted;
            code.set(at, end, wanted && (isFence || open != null));
            if (isFence && open == null) {
                open = fence.group(1);
            } else if (isFence
                    && open != null
                    && fence.group(1).startsWith(open)
                    && fence.group(2).isBlank()) {
                open = null;
            }
        }
        return code;
    }

    /** Returns the indexes of the characters that are in fenced blocks or between backticks. */
    public static BitSet code(String text) {
        BitSet code = fenced(text);
        SPAN.matcher(text).results().forEach(span -> code.set(span.start(), span.end()));
        return code;
    }
}
