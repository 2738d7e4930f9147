package io.skillregistry.internal.parse;

import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a damaged file may have said before the damage. A repair can guess wrong, and states are stored by name, so
 * these keep a skill from coming back on. They only ever lower a state.
 *
 * @param optsOut whether it seems to keep the skill from the model
 * @param lostDelimiter whether keys stood outside the delimiters, where other readers miss them
 */
public record Clues(List<String> names, List<String> namespaces, boolean optsOut, boolean lostDelimiter) {

    public static final Clues NONE = new Clues(List.of(), List.of(), false, false);

    private static final int MOST = 8;

    /** Compiled only when a damaged file turns up. */
    private static final class Patterns {
        static final Pattern KEY = Pattern.compile(
                "(?imd)^[^\\w#\\n]{0,16}+(\\w{3,10}+)[\"']?[ \\t:=\uFF1A]++[\"']?(([^\\s\"']{1,256}+)[^\\n\"'#]{0,256}+)");
        static final String OPT_OUT = "disable[-_ ]?model[-_ ]?invocation[\"' \\t:=\uFF1A]{1,8}+(?:true|yes|on|1)\\b";
        static final Pattern OPTS_OUT =
                Pattern.compile("(?imd)^[^\\w#`\\n]{0,16}+" + OPT_OUT + "|^\\w[^#\\n]*?" + OPT_OUT + "$");
    }

    /** Returns whether they suggest no other name. */
    public boolean isEmpty() {
        return names.isEmpty() && namespaces.isEmpty() && !lostDelimiter;
    }

    /** Looks for the keys on each line of a text, however they are indented or punctuated, but not in fenced examples. */
    public static Clues in(String text, boolean lostDelimiter) {
        // A fence at the very top wraps the whole file.
        BitSet examples = Split.isFence(text.stripLeading()) ? new BitSet() : Markdown.fenced(text);
        Set<String> names = new LinkedHashSet<>();
        Set<String> namespaces = new LinkedHashSet<>();
        Matcher line = Patterns.KEY.matcher(text);
        while (names.size() + namespaces.size() < MOST && line.find()) {
            String key = Field.normal(line.group(1));
            boolean isName = Spelling.isNear(key, "name");
            if (!examples.get(line.start()) && (isName || Spelling.isNear(key, "namespace"))) {
                (isName ? names : namespaces).addAll(List.of(line.group(2).strip(), line.group(3)));
            }
        }
        boolean optsOut = Patterns.OPTS_OUT.matcher(text).results().anyMatch(found -> !examples.get(found.start()));
        return new Clues(List.copyOf(names), List.copyOf(namespaces), optsOut, lostDelimiter);
    }
}
