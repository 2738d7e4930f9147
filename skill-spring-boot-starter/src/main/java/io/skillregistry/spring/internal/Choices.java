package io.skillregistry.spring.internal;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Reads an enum's value as people type it, and names the valid choices when it is none of them. */
public final class Choices {

    private Choices() {}

    /**
     * Matches in any letter case, with or without hyphens and underscores.
     *
     * @throws IllegalArgumentException with the valid choices
     */
    public static <E extends Enum<E>> E parse(Class<E> type, String what, String text) {
        List<E> values = List.of(type.getEnumConstants());
        return values.stream()
                .filter(value -> value.name()
                        .replace("_", "")
                        .equalsIgnoreCase(text.strip().replaceAll("[-_]", "")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("The " + what + " must be one of: "
                        + values.stream().map(Choices::word).collect(Collectors.joining(", ")) + "."));
    }

    /** Returns a value as properties spell it, such as {@code claude-user}. */
    public static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
