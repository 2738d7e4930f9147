package io.skillregistry.internal.content;

import io.skillregistry.Manifest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the links of a manifest as a file system would that holds the manifest and nothing else. */
public final class Links {

    private static final int MAX_IN_A_ROW = 40;

    /** Of the targets on one way together. Without it, a few kilobytes of links could make each of thousands slow to follow. */
    private static final int MAX_TARGET_CHARS = 4096;

    /** Where a path ends, or why it leads nowhere. */
    public record End(String path, @Nullable DeadEnd failure) {}

    /** Why a path leads to no place in a manifest. The message completes a sentence that starts with "The link". */
    public enum DeadEnd {
        OUTSIDE("leaves the repository, the upload or the tenant's folder that it is in"),
        CIRCLE("leads in a circle, or through too many links"),
        MISSING("is missing, or leads nowhere");

        final String message;

        DeadEnd(String message) {
            this.message = message;
        }
    }

    private Links() {}

    /**
     * Follows a path, also through what the manifest does not hold.
     *
     * @param exists is asked about each path that must exist: the links, the folders that are left by {@code ..}, and the end
     */
    public static End follow(Manifest files, String path, Predicate<String> exists) {
        Deque<String> steps = new ArrayDeque<>();
        push(path, steps);
        List<String> names = new ArrayList<>();
        List<Manifest> folders = new ArrayList<>(List.of(files));
        for (int links = 0, chars = 0; !steps.isEmpty(); ) {
            String step = steps.pop();
            if (step.equals("..")) {
                if (names.isEmpty()) {
                    return new End(path, DeadEnd.OUTSIDE);
                }
                folders.remove(names.size());
                names.remove(names.size() - 1);
                continue;
            }
            Manifest.Entry entry = folders.get(names.size()).get(step);
            names.add(step);
            if ((entry instanceof Manifest.Link || "..".equals(steps.peek()))
                    && !exists.test(String.join("/", names))) {
                return new End(path, DeadEnd.MISSING);
            }
            if (!(entry instanceof Manifest.Link link)) {
                folders.add(entry instanceof Manifest.Folder folder ? folder.content() : Manifest.EMPTY);
            } else if (link.target().startsWith("/")) {
                return new End(path, DeadEnd.OUTSIDE);
            } else if (++links > MAX_IN_A_ROW || chars + link.target().length() > MAX_TARGET_CHARS) {
                return new End(path, DeadEnd.CIRCLE);
            } else {
                names.remove(names.size() - 1);
                chars += link.target().length();
                push(link.target(), steps);
            }
        }
        String end = String.join("/", names);
        return new End(end, exists.test(end) ? null : DeadEnd.MISSING);
    }

    private static void push(String path, Deque<String> steps) {
        String[] names = path.split("/", -1);
        for (int i = names.length - 1; i >= 0; i--) {
            if (!names[i].isEmpty() && !names[i].equals(".")) {
                steps.push(names[i]);
            }
        }
    }
}
