package io.skillregistry.internal.prompt;

import io.skillregistry.internal.text.Invisible;
import java.util.regex.Pattern;

/** Keeps other people's text from opening or closing the tags that wrap it. */
public final class PromptTags {

    /** A model reads through spaces and invisible characters in a tag, so this does too. */
    private static final Pattern TAG = Pattern.compile(
            "<(?=[\\s\\p{Z}\\p{Cf}/]*+(?:system-reminder|skill-invocation))",
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);

    private PromptTags() {}

    /** Escapes each {@code <system-reminder>} and {@code <skill-invocation>} tag, and leaves out {@link Invisible} text. */
    public static String escape(String typed) {
        String text = Invisible.strip(typed);
        return text.indexOf('<') < 0 ? text : TAG.matcher(text).replaceAll("&lt;");
    }

    static String attribute(String text) {
        return text.replace("&", "&amp;")
                .replace("\"", "&quot;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}
