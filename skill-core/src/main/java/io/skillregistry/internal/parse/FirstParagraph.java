package io.skillregistry.internal.parse;

import io.skillregistry.internal.text.Text;
import java.util.regex.Pattern;

/** Finds a description in the body of a skill that has none. */
final class FirstParagraph {

    private static final Pattern RULE = Pattern.compile("[-=*_ ]{3,}+");

    private FirstParagraph() {}

    /** Returns the first paragraph that is not a heading, a rule, a comment or code; failing that, the first heading. */
    static String of(String body) {
        StringBuilder paragraph = new StringBuilder();
        String heading = "";
        boolean code = false;
        boolean comment = false;
        int lines = 0;
        for (int at = 0; at < body.length(); at = Split.lineEnd(body, at) + 1) {
            String line = body.substring(at, Split.lineEnd(body, at)).strip();
            boolean rule = RULE.matcher(line).matches();
            comment |= !code && line.startsWith("<!--");
            boolean isHeading = !code && line.startsWith("#");
            if (rule && lines == 1 && (line.startsWith("=") || line.startsWith("-"))) {
                heading = heading.isEmpty() ? paragraph.toString() : heading;
                paragraph.setLength(0);
                lines = 0;
            } else if (!code && !comment && !rule && !isHeading && !line.isEmpty() && !Split.isFence(line)) {
                paragraph.append(line.replaceFirst("^>++", "")).append(' ');
                lines++;
            } else if (lines > 0) {
                return finish(paragraph.toString());
            } else if (isHeading && heading.isEmpty()) {
                heading = line.replaceFirst("^#++", "");
            }
            code ^= Split.isFence(line);
            comment &= !line.contains("-->");
        }
        return finish(lines > 0 ? paragraph.toString() : heading);
    }

    private static String finish(String text) {
        return Text.cut(Text.oneLine(text), KeyRules.MAX_DESCRIPTION).strip();
    }
}
