package io.skillregistry.internal.state;

import io.skillregistry.SkillState;
import io.skillregistry.internal.text.Invisible;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The {@code disable} entries of some layers, by what stays of a skill when its name changes: its name in any letter
 * case, and its folder.
 *
 * <p>A skill whose full name is not its folder's gets a second entry, its <i>folder mark</i>, such as {@code refunds in
 * /payback/}. That is an ordinary entry, so every store and {@code san} keep it, and it counts only while that name is off.
 */
public final class OffSwitches {
    private static final String IN = " in /";

    /** The names that are off, by the {@link #key} of each, and by that of the folder in its mark. */
    private final Map<String, List<String>> names = new HashMap<>();

    private final Map<String, List<String>> marks = new HashMap<>();

    OffSwitches(List<Map<String, SkillState>> layers) {
        layers.forEach(states -> states.forEach((entry, state) -> {
            if (state == SkillState.DISABLE && isMark(entry)) {
                add(marks, entry.substring(entry.lastIndexOf(IN) + IN.length(), entry.length() - 1), nameOf(entry));
            } else if (state == SkillState.DISABLE) {
                add(names, entry, entry);
            }
        }));
    }

    private static void add(Map<String, List<String>> index, String under, String name) {
        index.computeIfAbsent(key(under), none -> new ArrayList<>(1)).add(name);
    }

    /** Returns the same for names that differ only in letter case, in how an accent is encoded, or in a space or an underscore for a hyphen. */
    public static String key(String name) {
        return Normalizer.normalize(Invisible.strip(name), Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .replace(' ', '-')
                .replace('_', '-');
    }

    /** Returns the entry that says in which folder a skill was when it was off. */
    public static String mark(String fullName, String folder) {
        return fullName + IN + folder + "/";
    }

    public static boolean isMark(String entry) {
        return entry.endsWith("/") && entry.lastIndexOf(IN) > 0 && !entry.endsWith(IN);
    }

    /** Returns the full name that an entry is about. */
    public static String nameOf(String entry) {
        return isMark(entry) ? entry.substring(0, entry.lastIndexOf(IN)) : entry;
    }

    public boolean isEmpty() {
        return names.isEmpty() && marks.isEmpty();
    }

    /** Returns the names with an entry under this one in any spelling. */
    public List<String> under(String name) {
        return names.getOrDefault(key(name), List.of());
    }

    /** Returns the names with a mark for a folder of this name. */
    public List<String> markedIn(String folder) {
        return marks.getOrDefault(key(folder), List.of());
    }
}
