package io.skillregistry.internal.search;

import io.skillregistry.internal.text.Text;
import java.lang.Character.UnicodeScript;
import java.util.Arrays;
import java.util.Locale;

/** The languages whose words can be stemmed, by their ISO 639-1 codes. */
public enum Language {
    CA("Catalan"),
    DA("Danish"),
    DE("German"),
    EL("Greek"),
    EN("English"),
    ES("Spanish"),
    ET("Estonian"),
    EU("Basque"),
    FI("Finnish"),
    FR("French"),
    GA("Irish"),
    HU("Hungarian"),
    IT("Italian"),
    LT("Lithuanian"),
    NL("Dutch"),
    NO("Norwegian"),
    PT("Portuguese"),
    RO("Romanian"),
    RU("Russian"),
    SV("Swedish"),
    TR("Turkish");

    /** What Lucene calls its Snowball stemmer. */
    final String stemmer;

    Language(String stemmer) {
        this.stemmer = stemmer;
    }

    public static Language of(String code) {
        try {
            return valueOf(code.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("skills.search.languages has " + Text.quote(code) + ", but takes only "
                    + Arrays.toString(values()).toLowerCase(Locale.ROOT)
                    + ". Leave it out: words of other languages are searched as they are written.");
        }
    }

    UnicodeScript script() {
        return switch (this) {
            case EL -> UnicodeScript.GREEK;
            case RU -> UnicodeScript.CYRILLIC;
            default -> UnicodeScript.LATIN;
        };
    }
}
