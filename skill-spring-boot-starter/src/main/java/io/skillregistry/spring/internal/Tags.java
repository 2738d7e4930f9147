package io.skillregistry.spring.internal;

import java.util.regex.Pattern;

/** Keeps other people's text from opening or closing the tags that a model trusts, by the rule of the core's prompts. */
public final class Tags {

    /** A model reads through spaces and invisible characters in a tag, so this does too. */
    private static final Pattern TAG = Pattern.compile(
            "<(?=[\\s\\p{Z}\\p{Cf}/]*+(?:system-reminder|skill-invocation))",
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);

    private Tags() {}

    /** Escapes those two tags, and leaves all other text as it is. */
    public static String defuse(String text) {
        return text.indexOf('<') < 0 ? text : TAG.matcher(text).replaceAll("&lt;");
    }

    /** Cuts text that is longer than {@code max}, between characters, and says so. */
    public static String cut(String text, int max) {
        if (text.length() <= max) {
            return text;
        }
        String note = "... (cut)";
        int end = max - note.length();
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + note;
    }
}
