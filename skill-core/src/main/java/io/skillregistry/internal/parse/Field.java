package io.skillregistry.internal.parse;

import java.util.Locale;

/**
 * One top-level key of a frontmatter.
 *
 * @param value a string, or a list or map of such values
 * @param text the value if it is a string, else its source as typed
 */
record Field(String key, Object value, String text, int line) {

    /** Returns the spelling that we match keys by: any letter case, and {@code _} for {@code -}. */
    static String normal(String key) {
        return key.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns whether the key is one that skills commonly have, and so is no word of a sentence. */
    static boolean isKnown(String normalKey) {
        return switch (normalKey) {
            case "name",
                    "namespace",
                    "description",
                    "when-to-use",
                    "allowed-tools",
                    "argument-hint",
                    "arguments",
                    "disable-model-invocation",
                    "user-invocable",
                    "license",
                    "compatibility",
                    "metadata",
                    "version" -> true;
            default -> false;
        };
    }

    static boolean isProse(String normalKey) {
        return normalKey.equals("description") || normalKey.equals("when-to-use");
    }
}
