package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.Text;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which paths of one upload are left out, and which cannot be stored. */
final class UploadPaths {

    static final int MAX_LENGTH = 1024;

    private static final int MAX_STEP_BYTES = 255;

    /** What macOS and Windows put beside a user's files. Windows shows a colon in a Linux name as U+F03A. */
    private static final Pattern LITTER = Pattern.compile(
            "(?is)__MACOSX|\\.DS_Store|\\._.*|Icon\\R|Thumbs\\.db|desktop\\.ini|.*[:\\x{F03A}]Zone\\.Identifier");

    private final NavigableMap<String, String> claimedIgnoringCase = new TreeMap<>();
    private final Set<String> leftOut = new TreeSet<>();

    /**
     * Splits a path, and gives no steps for one that leaves the folder. Accents are composed, because a Mac writes them
     * as separate characters while SKILL.md refers to the file with composed ones.
     */
    static List<String> steps(String path) {
        return FileNames.split(Normalizer.normalize(path, Normalizer.Form.NFC)).orElse(List.of());
    }

    static boolean fitsAFileName(String step) {
        return step.getBytes(UTF_8).length <= MAX_STEP_BYTES;
    }

    /** Returns whether a path is not to be stored. No root serves hidden or installed files, so neither does an upload. */
    boolean leavesOut(List<String> steps) {
        for (int i = 0; i < steps.size(); i++) {
            String step = steps.get(i);
            if (LITTER.matcher(step).matches()) {
                return true;
            }
            if (FileNames.isHidden(step) || FileNames.isInstalled(step)) {
                leftOut.add(String.join("/", steps.subList(0, i + 1)));
                return true;
            }
        }
        return false;
    }

    Set<String> leftOut() {
        return leftOut;
    }

    /** Reserves a path for one file, or returns why it cannot be had. Letter case is ignored, as on Windows and macOS. */
    Optional<String> claim(List<String> steps) {
        String path = String.join("/", steps);
        if (path.length() > MAX_LENGTH
                || path.chars().anyMatch(Character::isISOControl)
                || !steps.stream().allMatch(UploadPaths::fitsAFileName)) {
            return Optional.of("The path is too long, or holds a control character. Rename the file.");
        }
        String key = path.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
        // It collides with the files below it, which sort between these two as '0' follows '/'.
        List<String> others =
                new ArrayList<>(claimedIgnoringCase.subMap(key + "/", key + "0").values());
        // It also collides with a file of the same path, or of the path of one of its folders.
        for (int end = key.length(); end > 0; end = key.lastIndexOf('/', end - 1)) {
            Stream.ofNullable(claimedIgnoringCase.get(key.substring(0, end))).forEach(others::add);
        }
        if (!others.isEmpty()) {
            return Optional.of(
                    "The entry collides with " + Text.quote(others.get(0)) + ". Rename or remove one of them.");
        }
        claimedIgnoringCase.put(key, path);
        return Optional.empty();
    }
}
