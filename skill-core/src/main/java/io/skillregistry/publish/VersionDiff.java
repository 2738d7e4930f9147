package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.skillregistry.Manifest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.DecodedText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a version's files differ from those of the released one, as a list or as {@code git diff} would write it. It serves one call. */
final class VersionDiff {

    private static final int CONTEXT = 3;
    private static final int MAX_CHARACTERS = 4 << 20;

    /** A search takes up to the square of the lines in steps. This many take about a second. */
    private static final long MAX_STEPS = 400_000_000;

    private final StoredFiles store;
    private final SkillVersion version;
    private final @Nullable SkillVersion released;
    private final Map<String, Manifest.File> before;
    private final Map<String, Manifest.File> after;
    private final StringBuilder patch = new StringBuilder();
    private long steps;

    VersionDiff(StoredFiles store, Histories histories, String name, int number) {
        this.store = store;
        this.version = histories.version(name, number);
        this.released = version.status() == SkillVersion.Status.PURGED
                ? null
                : histories.released(name).orElse(null);
        this.before = released == null ? Map.of() : released.content().files().all();
        this.after = version.content().files().all();
    }

    SortedMap<String, String> changes() {
        SortedMap<String, String> changes = new TreeMap<>();
        before.keySet().forEach(path -> changes.put(path, after.containsKey(path) ? "changed" : "removed"));
        after.keySet().forEach(path -> changes.putIfAbsent(path, "added"));
        changes.keySet().removeIf(path -> Objects.equals(before.get(path), after.get(path)));
        return changes;
    }

    String patch() {
        // SKILL.md comes first and removed files last, so that what matters less cannot crowd out what matters more.
        Comparator<String> order = Comparator.comparing(path -> !path.equals(FileNames.SKILL_FILE));
        changes().keySet().stream()
                .sorted(order.thenComparing(path -> !after.containsKey(path)))
                .forEach(this::add);
        String hint =
                "Changed files are shown whole. To see only the changed lines, add io.github.java-diff-utils:java-diff-utils.\n";
        return patch.isEmpty() || hasLibrary() ? patch.toString() : hint + patch;
    }

    /** Adds one file. What cannot be shown is named, never left out in silence. */
    private void add(String path) {
        Manifest.File old = before.get(path);
        Manifest.File now = after.get(path);
        String from = old == null ? "/dev/null" : "a/" + path;
        String to = now == null ? "/dev/null" : "b/" + path;
        patch.append("diff --git a/" + path + " b/" + path + "\n");
        if (old == null || now == null) {
            patch.append(old == null ? "new file mode " + mode(now) : "deleted file mode " + mode(old));
        } else if (old.executable() != now.executable()) {
            patch.append("old mode " + mode(old) + "new mode " + mode(now));
            if (old.id().equals(now.id())) {
                return;
            }
        }
        if (patch.length() + Math.max(old == null ? 0 : old.size(), now == null ? 0 : now.size()) > MAX_CHARACTERS) {
            patch.append("Files " + from + " and " + to + " differ, and are too large to show. Export the version.\n");
            return;
        }
        String oldText = old == null ? "" : text(requireNonNull(released), path, old);
        String newText = now == null ? "" : text(version, path, now);
        // Other bytes give the same text if they are not valid in its encoding.
        boolean looksTheSame = oldText.equals(newText);
        if (oldText.contains("\0") || newText.contains("\0") || (looksTheSame && old != null && now != null)) {
            patch.append("Binary files " + from + " and " + to + " differ\n");
        } else if (!looksTheSame) {
            patch.append("--- " + from + "\n+++ " + to + "\n");
            for (String line : hunks(lines(oldText), lines(newText))) {
                String end = line.startsWith("@@") ? "\n" : "\n\\ No newline at end of file\n";
                patch.append(line.endsWith("\n") ? line : line + end);
            }
        }
    }

    private static String mode(Manifest.@Nullable File file) {
        return requireNonNull(file).executable() ? "100755\n" : "100644\n";
    }

    private String text(SkillVersion owner, String path, Manifest.File file) {
        byte[] bytes = store.read(owner, path, file);
        return new String(bytes, DecodedText.charsetOf(bytes));
    }

    /** Each line keeps its end, so that a change of that shows. */
    private static List<String> lines(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)"));
    }

    /** A file that is too long to search, or that no library is there for, shows as replaced whole. */
    private List<String> hunks(List<String> old, List<String> now) {
        long lines = (long) old.size() + now.size();
        if (!old.isEmpty() && !now.isEmpty() && steps + lines * lines <= MAX_STEPS && hasLibrary()) {
            steps += lines * lines;
            return Library.hunks(old, now);
        }
        List<String> whole = new ArrayList<>(List.of("@@ -" + range(old) + " +" + range(now) + " @@"));
        old.forEach(line -> whole.add("-" + line));
        now.forEach(line -> whole.add("+" + line));
        return whole;
    }

    private static String range(List<String> lines) {
        return Math.min(1, lines.size()) + "," + lines.size();
    }

    private static boolean hasLibrary() {
        try {
            Class.forName("com.github.difflib.DiffUtils");
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** A class of its own, because java-diff-utils is optional. */
    private static final class Library {
        static List<String> hunks(List<String> old, List<String> now) {
            List<String> all = UnifiedDiffUtils.generateUnifiedDiff("a", "b", old, DiffUtils.diff(old, now), CONTEXT);
            return all.subList(2, all.size());
        }
    }
}
