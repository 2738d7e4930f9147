package io.skillregistry.spring.jdbc;

/**
 * What the text columns hold, in Java characters. It is checked here because a database may cut or replace text
 * without a word, which would make two names one.
 */
final class Columns {

    static final int REGISTRY_ID = 64;
    static final int TENANT = 128;
    static final int SKILL_NAME = 255;
    static final int ACTOR = 255;
    static final int ARGUMENTS = 16_384;

    private Columns() {}

    /** Returns whether every database gives this text back as it is. */
    static boolean fits(String text, int limit) {
        return text.length() <= limit && text.codePoints().allMatch(Columns::isStorable);
    }

    /** Returns the nearest text that fits, for a column that is no key. An ellipsis marks a cut. */
    static String fitted(String text, int limit) {
        String cut = text.length() <= limit ? text : text.substring(0, limit - 1) + "…";
        StringBuilder fitted = new StringBuilder(cut.length());
        cut.codePoints().forEach(c -> fitted.appendCodePoint(isStorable(c) ? c : 0xFFFD));
        return fitted.toString();
    }

    /** PostgreSQL refuses NUL, and half a surrogate pair has no UTF-8. */
    private static boolean isStorable(int c) {
        return c != 0 && Character.getType(c) != Character.SURROGATE;
    }
}
