package io.skillregistry.sample;

import java.net.URI;
import java.util.Locale;

/** Writes values as the page shows them. */
final class Words {

    private Words() {}

    static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns a location without percent-encoding: a file's path, a jar's name and entry, or any other address. */
    static String place(URI location) {
        String rest = location.getSchemeSpecificPart();
        return switch (String.valueOf(location.getScheme())) {
            case "file" -> location.isOpaque() ? rest : location.getPath();
            case "jar" -> rest.replaceFirst("^.*/([^/]+\\.jar)/?!(BOOT-INF/classes/!)?", "$1!");
            default ->
                (location.isAbsolute() ? location.getScheme() + ":" : "")
                        + rest
                        + (location.getFragment() == null ? "" : "#" + location.getFragment());
        };
    }
}
