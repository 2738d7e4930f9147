package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.Patch;
import io.skillregistry.Manifest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.DecodedText;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a version's files differ from those of the released one, as a list or as {@code git diff} would write it. It serves one call. */
final class VersionDiff {

    private static final Pattern LINE = Pattern.compile("[^\n]*+\n|[^\n]++");
    private static final int CONTEXT = 3;
    private static final int MAX_CHARACTERS = 4 << 20;

    /** A search takes up to its lines times its edits in steps. This many take about a second. */
    private static final long MAX_STEPS = 400_000_000;

    /** A search holds each line as an object, so the size of a file does not bound its heap. */
    private static final int MAX_LINES = 200_000;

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
            addHunks(oldText, newText);
        }
    }

    private static String mode(Manifest.@Nullable File file) {
        return requireNonNull(file).executable() ? "100755\n" : "100644\n";
    }

    private String text(SkillVersion owner, String path, Manifest.File file) {
        byte[] bytes = store.read(owner, path, file);
        return new String(bytes, DecodedText.charsetOf(bytes));
    }

    /** A file that is too long to search, or that no library is there for, shows as replaced whole. */
    private void addHunks(String old, String now) {
        long oldLines = lines(old).count();
        long newLines = lines(now).count();
        boolean searchable = oldLines > 0 && newLines > 0 && oldLines + newLines <= MAX_LINES && hasLibrary();
        List<String> hunks = searchable ? new Search(oldLines + newLines).hunks(old, now) : List.of();
        if (hunks.isEmpty()) {
            patch.append("@@ -" + range(oldLines) + " +" + range(newLines) + " @@\n");
            lines(old).forEach(line -> addLine("-" + line));
            lines(now).forEach(line -> addLine("+" + line));
        }
        hunks.forEach(line -> addLine(line.startsWith("@@") ? line + "\n" : line));
    }

    private void addLine(String line) {
        patch.append(line).append(line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n");
    }

    /** Each line keeps its end, so that a change of that shows. */
    private static Stream<String> lines(String text) {
        return LINE.matcher(text).results().map(MatchResult::group);
    }

    private static String range(long lines) {
        return Math.min(1, lines) + "," + lines;
    }

    private static boolean hasLibrary() {
        try {
            Class.forName("com.github.difflib.DiffUtils");
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** The search for one file's changed lines. A class of its own, because java-diff-utils is optional. */
    private final class Search implements DiffAlgorithmListener {
        private final long lines;

        /** It leaves half of the remaining steps to later files. */
        private final long limit = (steps + MAX_STEPS) / 2;

        Search(long lines) {
            this.lines = lines;
        }

        /** Returns none if the search takes too long. */
        List<String> hunks(String oldText, String newText) {
            List<String> old = lines(oldText).toList();
            try {
                Patch<String> found = DiffUtils.diff(old, lines(newText).toList(), this);
                List<String> all = UnifiedDiffUtils.generateUnifiedDiff("a", "b", old, found, CONTEXT);
                return all.subList(2, all.size());
            } catch (CancellationException e) {
                return List.of();
            }
        }

        /** Is called once for each edit. */
        @Override
        public void diffStep(int edits, int most) {
            if (steps + lines > limit) {
                throw new CancellationException();
            }
            steps += lines;
        }

        @Override
        public void diffStart() {}

        @Override
        public void diffEnd() {}
    }
}
