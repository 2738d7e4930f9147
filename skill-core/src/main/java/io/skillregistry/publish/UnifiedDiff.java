package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.skillregistry.Manifest;
import io.skillregistry.internal.text.DecodedText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes how two versions' files differ, as {@code git diff} would. It serves one call. */
final class UnifiedDiff {

    private static final int CONTEXT = 3;
    private static final int MAX_CHARACTERS = 4 << 20;

    /** A search takes up to the square of the lines in steps. This many take about a second. */
    private static final long MAX_STEPS = 400_000_000;

    private final StringBuilder patch = new StringBuilder();
    private long steps;

    /** Gives a file's bytes. */
    record Side(Manifest.File file, Supplier<byte[]> bytes) {}

    /** Adds one file, which is null on the side that lacks it. What cannot be shown is named, never left out in silence. */
    void add(String path, @Nullable Side before, @Nullable Side after) {
        String from = before == null ? "/dev/null" : "a/" + path;
        String to = after == null ? "/dev/null" : "b/" + path;
        patch.append("diff --git a/").append(path).append(" b/").append(path).append('\n');
        if (before == null || after == null) {
            patch.append(before == null ? "new" : "deleted")
                    .append(" file mode ")
                    .append(mode(requireNonNull(before == null ? after : before)))
                    .append('\n');
        } else if (!mode(before).equals(mode(after))) {
            patch.append("old mode ")
                    .append(mode(before))
                    .append("\nnew mode ")
                    .append(mode(after))
                    .append('\n');
            if (before.file().id().equals(after.file().id())) {
                return;
            }
        }
        if (patch.length() + Math.max(size(before), size(after)) > MAX_CHARACTERS) {
            patch.append("Files ")
                    .append(from)
                    .append(" and ")
                    .append(to)
                    .append(" differ, and are too large to show. Export the version.\n");
            return;
        }
        Optional<List<String>> old = lines(before);
        Optional<List<String>> now = lines(after);
        if (old.isEmpty() || now.isEmpty()) {
            patch.append("Binary files ")
                    .append(from)
                    .append(" and ")
                    .append(to)
                    .append(" differ\n");
        } else if (!old.equals(now)) {
            patch.append("--- ").append(from).append("\n+++ ").append(to).append('\n');
            for (String line : hunks(old.get(), now.get())) {
                patch.append(line)
                        .append(
                                line.startsWith("@@")
                                        ? "\n"
                                        : line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n");
            }
        }
    }

    private static String mode(Side side) {
        return side.file().executable() ? "100755" : "100644";
    }

    private static long size(@Nullable Side side) {
        return side == null ? 0 : side.file().size();
    }

    /** Each line keeps its end, so that a change of that shows. A file with a NUL in its text is binary. */
    private static Optional<List<String>> lines(@Nullable Side side) {
        byte[] bytes = side == null ? new byte[0] : side.bytes().get();
        String text = new String(bytes, DecodedText.charsetOf(bytes));
        return text.indexOf('\0') >= 0
                ? Optional.empty()
                : Optional.of(text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)")));
    }

    /** A file that is too long to search, or that no library is there for, shows as replaced whole. */
    private List<String> hunks(List<String> old, List<String> now) {
        long lines = (long) old.size() + now.size();
        if (!old.isEmpty() && !now.isEmpty() && steps + lines * lines <= MAX_STEPS && hasLibrary()) {
            steps += lines * lines;
            return Library.hunks(old, now);
        }
        List<String> whole = new ArrayList<>(List.of("@@ -" + Math.min(1, old.size()) + "," + old.size() + " +"
                + Math.min(1, now.size()) + "," + now.size() + " @@"));
        old.forEach(line -> whole.add("-" + line));
        now.forEach(line -> whole.add("+" + line));
        return whole;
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

    @Override
    public String toString() {
        return patch.length() == 0 || hasLibrary()
                ? patch.toString()
                : "Changed files are shown whole. To see only the changed lines, add io.github.java-diff-utils:java-diff-utils.\n"
                        + patch;
    }
}
