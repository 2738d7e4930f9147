package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.Text;
import java.text.Normalizer;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Decides which paths of an upload are left out, and which cannot be stored. */
final class UploadPaths {

    static final int MAX_LENGTH = 1024;

    private static final int MAX_STEPS = 100;
    private static final int MAX_STEP_BYTES = 255;

    /** What macOS and Windows put beside a user's files. Windows shows a colon in a Linux name as U+F03A. */
    private static final Pattern LITTER = Pattern.compile(
            "(?is)__MACOSX|\\.DS_Store|\\._.*|Icon\\R|Thumbs\\.db|desktop\\.ini|.*[:\\x{F03A}]Zone\\.Identifier");

    private UploadPaths() {}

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

    /**
     * Returns whether a path is not even read. No root serves hidden or installed files. Hidden folders are read, because they may
     * hold an agent's skills or a plugin's manifest. What a sender may miss is added to the set.
     */
    static boolean leavesOut(List<String> steps, boolean isFile, Set<String> leftOut) {
        for (int i = 0; i < steps.size(); i++) {
            String step = steps.get(i);
            if (LITTER.matcher(step).matches()) {
                return true;
            }
            if (step.equals(".git")
                    || FileNames.isInstalled(step)
                    || (isFile && i == steps.size() - 1 && FileNames.isHidden(step))) {
                leftOut.add(String.join("/", steps.subList(0, i + 1)));
                return true;
            }
        }
        return false;
    }

    /** Returns why no file can be stored at a path, if so. */
    static Optional<String> check(List<String> steps) {
        String path = String.join("/", steps);
        return path.length() > MAX_LENGTH
                        || steps.size() > MAX_STEPS
                        || path.chars().anyMatch(Character::isISOControl)
                        || !steps.stream().allMatch(UploadPaths::fitsAFileName)
                ? Optional.of("The path is too long, or holds a control character. Rename the file.")
                : Optional.empty();
    }

    /** Returns the path of a file that stands in the way of a new one: the same, one below it, or one of its folders. */
    static Optional<String> collision(NavigableMap<String, ?> files, String path) {
        for (int end = path.length(); end > 0; end = path.lastIndexOf('/', end - 1)) {
            if (files.containsKey(path.substring(0, end))) {
                return Optional.of(path.substring(0, end));
            }
        }
        return Optional.ofNullable(files.ceilingKey(path + "/")).filter(below -> below.startsWith(path + "/"));
    }

    /** Tells of each path that collides with another where letter case is ignored, as on Windows and macOS. */
    static void checkCase(Collection<String> paths, BiConsumer<String, String> refuse) {
        NavigableMap<String, String> claimed = new TreeMap<>();
        for (String path : paths) {
            String key = path.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
            collision(claimed, key).map(claimed::get).ifPresent(other -> refuse.accept(path, collides(other)));
            claimed.put(key, path);
        }
    }

    static String collides(String other) {
        return "The entry collides with " + Text.quote(other) + ". Rename or remove one of them.";
    }
}
