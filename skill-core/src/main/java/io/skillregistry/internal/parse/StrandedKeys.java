package io.skillregistry.internal.parse;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keys that a lost, doubled or misplaced {@code ---} has left outside the frontmatter.
 *
 * @param start the index of the first key
 * @param end the index after the last key's value
 * @param bodyStart the index after the delimiter that closes them, if there is one
 */
record StrandedKeys(int start, int end, int bodyStart) {

    private static final Pattern KEY =
            Pattern.compile("(?:[a-z][\\w-]*+|(?i:name|description|disable.model.invocation))[ \\t]*+:");

    /** The keys whose loss would rename a skill, or show it to a model. */
    private static final Pattern VITAL =
            Pattern.compile("(?imd)^(name|namespace|description|disable.model.invocation)[ \\t]*+:");

    /** What an editor or a slip of the hand may leave of a delimiter. */
    private static final String REMAINS = "-+=_ \t\n\u2013\u2014";

    /** Returns the keys that stand at an index, if one of them is vital and the frontmatter so far lacks it. */
    static @Nullable StrandedKeys at(String text, int from, String frontmatter) {
        int start = skipRemains(text, from);
        if (!isKey(text, start)) {
            return null;
        }
        int end = start;
        int next = start;
        boolean closed = false;
        while (next < text.length() && !closed) {
            int lineEnd = Split.lineEnd(text, next);
            String line = text.substring(next, lineEnd);
            closed = Split.isRule(line);
            boolean newParagraph = next > end && !line.isBlank() && !line.startsWith(" ") && !isKey(text, next);
            if (!closed && (newParagraph || Split.isFence(line))) {
                break;
            }
            next = Math.min(lineEnd + 1, text.length());
            end = closed || line.isBlank() ? end : next;
        }
        var known = VITAL.matcher(frontmatter)
                .results()
                .map(key -> Field.normal(key.group(1)))
                .distinct()
                .toList();
        boolean vital = VITAL.matcher(text)
                .region(start, end)
                .results()
                .anyMatch(key -> !known.contains(Field.normal(key.group(1))));
        // A list in the instructions may start with "- name:".
        return vital && !text.startsWith("\n- ", start - 3) ? new StrandedKeys(start, end, next) : null;
    }

    /** Returns whether the first lines of a file are enough to tell that no keys stand at an index. */
    static boolean areRuledOut(String firstLines, int from) {
        int start = skipRemains(firstLines, from);
        return start < firstLines.length() && !isKey(firstLines, start);
    }

    private static int skipRemains(String text, int from) {
        int at = from;
        while (at < text.length() && REMAINS.indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        return at;
    }

    private static boolean isKey(String text, int at) {
        return at < text.length()
                && Character.isLetter(text.charAt(at))
                && KEY.matcher(text).region(at, text.length()).lookingAt();
    }
}
