package io.skillregistry.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;

/** Small operations on text that other people wrote. */
public final class Text {

    private static final int MAX_QUOTED = 200;
    private static final String CUT = "... (cut)";

    private Text() {}

    /** Trims, leaves out {@link Invisible} text, and turns each run of white space or control characters into one space. */
    public static String oneLine(String typed) {
        if (isOneLine(typed)) {
            return typed;
        }
        String text = Invisible.strip(typed);
        StringBuilder line = new StringBuilder(text.length());
        boolean gap = false;
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            if (isSpace(c)) {
                gap = !line.isEmpty();
            } else {
                // Half a surrogate pair, which a YAML escape can make, would not survive being stored as a name.
                line.append(gap ? " " : "")
                        .appendCodePoint(c <= 0xFFFF && Character.isSurrogate((char) c) ? 0xFFFD : c);
                gap = false;
            }
        }
        String result = line.toString();
        return result.equals(text) ? text : result;
    }

    private static boolean isOneLine(String text) {
        char last = ' ';
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == ' '
                    ? last == ' '
                    : (isSpace(c) || (c > 0x7F && (Character.isSurrogate(c) || Invisible.isInvisible(c))))) {
                return false;
            }
            last = c;
        }
        return last != ' ';
    }

    private static boolean isSpace(int c) {
        return c <= ' ' || (c >= 0x7F && (c <= 0xA0 || Character.isSpaceChar(c)));
    }

    /** Returns at most that many characters from the start, without splitting a surrogate pair. */
    public static String cut(String text, int max) {
        if (text.length() <= max) {
            return text;
        }
        return text.substring(0, max > 0 && Character.isHighSurrogate(text.charAt(max - 1)) ? max - 1 : max);
    }

    /** Cuts text that is longer than {@code max} to that length, with a note that says so. */
    public static String cutWithNote(String text, int max) {
        return text.length() <= max ? text : cut(text, max - CUT.length()) + CUT;
    }

    /** Quotes a value for a message: short, and on one line. */
    public static String quote(String text) {
        return "'" + oneLine(cut(text, MAX_QUOTED)) + (text.length() > MAX_QUOTED ? "...'" : "'");
    }

    /** Writes a place the way editors and terminals link it: {@code file:line}. */
    public static String place(URI location, int line) {
        String file = "file".equals(location.getScheme()) && location.getPath() != null
                ? oneLine(location.getPath())
                : location.toString();
        return line > 0 ? file + ":" + line : file;
    }

    /** Percent-encodes a path for a URI, and keeps its slashes. */
    public static String uriPath(String path) {
        return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    /** Says what an exception means, on one line; the JDK's file exceptions hold only a path. */
    public static String reason(Throwable failure) {
        String message = failure.getMessage();
        return failure.getClass().getSimpleName() + (message == null ? "" : ": " + oneLine(message));
    }

    /** Returns the line, from 1, that an index is on. */
    public static int lineAt(String text, int index) {
        int line = 1;
        for (int i = text.indexOf('\n'); i >= 0 && i < index; i = text.indexOf('\n', i + 1)) {
            line++;
        }
        return line;
    }
}
