package io.skillregistry.internal.load;

import io.skillregistry.internal.parse.Spelling;
import io.skillregistry.internal.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Suggests names for one that was mistyped. */
public final class NearNames {

    private static final int MOST = 3;
    private static final int LONGEST = 100;

    private record Near(String name, int distance) {}

    private NearNames() {}

    /** Returns up to three names, nearest first. */
    public static List<String> of(String typed, List<String> names) {
        String wanted = Text.cut(typed, LONGEST).toLowerCase(Locale.ROOT);
        int reach = Math.max(2, wanted.length() / 4);
        return names.stream()
                .map(name -> new Near(name, distance(wanted, name.toLowerCase(Locale.ROOT), reach)))
                .filter(near -> near.distance() <= reach && near.distance() < wanted.length())
                .sorted(Comparator.comparingInt(Near::distance))
                .limit(MOST)
                .map(Near::name)
                .toList();
    }

    private static int distance(String wanted, String name, int reach) {
        int best =
                Math.min(edits(wanted, name, reach), edits(wanted, name.substring(name.lastIndexOf(':') + 1), reach));
        return best > reach && wanted.length() > 2 && name.contains(wanted) ? reach : best;
    }

    /** Returns the edit distance, or any number past the reach. */
    private static int edits(String a, String b, int reach) {
        return Math.abs(a.length() - b.length()) > reach ? reach + 1 : Spelling.distance(a, b);
    }
}
