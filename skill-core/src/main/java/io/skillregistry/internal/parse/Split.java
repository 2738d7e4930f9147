package io.skillregistry.internal.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.text.Text;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A SKILL.md cut into frontmatter and body.
 *
 * @param yaml the text between the delimiters; null if there is no frontmatter
 * @param line the line of the opening delimiter
 * @param above what stands above a late frontmatter
 * @param bodyStart the index after the closing delimiter
 * @param strandedLine the first line of keys that stood outside the delimiters and were taken in, or 0
 */
record Split(String text, @Nullable String yaml, int line, String above, int bodyStart, int strandedLine) {

    private static final int LATE_LINES = 40;

    /** Compiled only for files that need them. */
    private static final class Late {
        static final Pattern KEY = Pattern.compile("(?imd)^[ \\t]{0,8}[\"']?(name|description)[\"']?[ \\t]*+:");
        static final Pattern FIRST_KEY =
                Pattern.compile("(?d)(?:[ \\t]*+(?:#.*+)?\\n){0,40}+[ \\t]*+[\"']?[\\w-]++[\"']?[ \\t]*+:");

        /** Between two rules of a document there may be prose, with an example that has a name. */
        static boolean isFrontmatter(String block) {
            return FIRST_KEY.matcher(block).lookingAt() && KEY.matcher(block).find() && !block.contains("\n```");
        }
    }

    /** Finds the frontmatter. */
    static Split of(String text, ParseLimits limits) throws Unreadable {
        Split split = delimited(text, limits);
        StrandedKeys keys = StrandedKeys.at(text, split.bodyStart, Objects.requireNonNullElse(split.yaml, ""));
        if (keys == null) {
            return split;
        }
        // The keys keep their line numbers.
        int line = split.yaml == null ? 0 : split.line;
        int keysLine = Text.lineAt(text, keys.start());
        String before = Objects.requireNonNullElse(split.yaml, "");
        String yaml = before
                + "\n".repeat(keysLine - line - Text.lineAt(before, before.length()))
                + text.substring(keys.start(), keys.end());
        checkLength(yaml, keysLine, limits);
        return new Split(text, yaml, line, split.above, keys.bodyStart(), keysLine);
    }

    private static Split delimited(String text, ParseLimits limits) throws Unreadable {
        boolean blankAbove = true;
        boolean fenced = false;
        int line = 1;
        for (int at = 0; at < text.length() && (blankAbove || line <= LATE_LINES); line++) {
            int end = lineEnd(text, at);
            String content = text.substring(at, end).strip();
            if (blankAbove && !content.isEmpty() && !isRule(content) && StrandedKeys.at(text, 0, "") != null) {
                // The opening delimiter is lost, so the next rule is the closing one.
                break;
            }
            if (isRule(content)) {
                int close = closing(text, end + 1, text.indexOf('-', at) - at);
                String yaml = text.substring(Math.min(end + 1, text.length()), close < 0 ? text.length() : close);
                String above = blankAbove ? "" : text.substring(0, at);
                // A fenced block below prose is an example in the instructions.
                if (blankAbove || (Late.isFrontmatter(yaml) && !(fenced && hasProse(above)) && close >= 0)) {
                    checkLength(yaml, line, limits);
                    if (close >= 0) {
                        return new Split(text, yaml, line, above, Math.min(lineEnd(text, close) + 1, text.length()), 0);
                    }
                    throw new Unreadable(
                            line, "The frontmatter never ends. Add a line with only --- after its last key.");
                }
            }
            fenced ^= isFence(content);
            blankAbove &= content.isEmpty();
            at = end + 1;
        }
        return new Split(text, null, 1, "", 0, 0);
    }

    private static void checkLength(String yaml, int line, ParseLimits limits) throws Unreadable {
        if (isLonger(yaml, limits.frontmatterBytes())) {
            throw Unreadable.limit(
                    line,
                    "The frontmatter is larger than %d bytes, or lacks its closing ---",
                    limits.frontmatterBytes(),
                    "frontmatter-size");
        }
    }

    /** An indented {@code ---} is part of a value, unless the opening one was indented as far. */
    private static int closing(String text, int from, int indent) {
        for (int at = from; at < text.length(); at = lineEnd(text, at) + 1) {
            char first = text.charAt(at);
            if (first == '-' || first == '.' || indent > 0) {
                String line = text.substring(at, lineEnd(text, at));
                String content = line.strip();
                if ((isRule(content) || content.equals("...")) && line.indexOf(content) <= indent) {
                    return at;
                }
            }
        }
        return -1;
    }

    static boolean isRule(String content) {
        int dashes = 0;
        while (dashes < content.length() && content.charAt(dashes) == '-') {
            dashes++;
        }
        String rest = content.substring(dashes).replace('\u00A0', ' ');
        return dashes >= 3 && (rest.isBlank() || rest.startsWith(" #"));
    }

    static boolean isFence(String content) {
        return content.startsWith("```") || content.startsWith("~~~");
    }

    static int lineEnd(String text, int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }

    private static boolean isLonger(String text, int bytes) {
        return text.length() > bytes || (text.length() > bytes / 3 && text.getBytes(UTF_8).length > bytes);
    }

    private static boolean hasProse(String above) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at >= 0; ) {
            int open = above.indexOf("<!--", at);
            text.append(above, at, open < 0 ? above.length() : open);
            int close = open < 0 ? -1 : above.indexOf("-->", open);
            at = close < 0 ? -1 : close + "-->".length();
        }
        return text.toString()
                .lines()
                .map(String::strip)
                .anyMatch(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith("//") && !isFence(line));
    }

    /** Returns the instructions. Prose above a late frontmatter is kept; a title, a comment or a fence is not. */
    String body() {
        String body = text.substring(bodyStart).strip();
        if (above.isEmpty()) {
            return body;
        }
        if (above.lines().filter(each -> isFence(each.strip())).count() % 2 == 1) {
            return withoutClosingFence(body);
        }
        return hasProse(above) ? (above.strip() + "\n\n" + body).strip() : body;
    }

    /** The fence closes either right after the frontmatter or at the end of the file. */
    private static String withoutClosingFence(String body) {
        int firstEnd = lineEnd(body, 0);
        int lastStart = body.lastIndexOf('\n') + 1;
        if (body.substring(0, firstEnd).strip().matches("```+|~~~+")) {
            return body.substring(firstEnd).strip();
        }
        return isFence(body.substring(lastStart)) ? body.substring(0, lastStart).strip() : body;
    }
}
