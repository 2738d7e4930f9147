package io.skillregistry.git;

import io.skillregistry.Manifest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The parts of a commit that go into its manifest, and so count toward the limit on files: the root, and what the root's
 * links lead to. It decides only what is read. Which link may be followed is for a load to say.
 *
 * <p>If a link leaves the root, the rest of the commit is read in outline: its links, its SKILL.md files, and what marks
 * installed packages. By these a load tells whose file a link leads to, and {@link TenantFolders} finds the tenants' folder.
 *
 * @param paths the files and folders that are read whole, the root among them
 */
record Selection(String root, Set<String> paths) {

    private static final int MAX_LINKS_IN_A_ROW = 40;

    /** Returns what the root needs, as far as the links that have been read show. */
    static Selection of(String root, Manifest read) {
        Set<String> paths = new HashSet<>(Set.of(root));
        Deque<String> open = new ArrayDeque<>(List.of(root));
        Consumer<String> need = path -> {
            if (!holds(root, path) && paths.add(path)) {
                open.add(path);
            }
        };
        for (String path; !root.isEmpty() && (path = open.poll()) != null; ) {
            resolve(read, path, need);
            if (read.get(path) instanceof Manifest.Folder folder
                    && folder.content().hasLinks()) {
                for (String link : folder.content().all(Manifest.Link.class).keySet()) {
                    resolve(read, path + "/" + link, need);
                }
            }
        }
        return new Selection(root, paths);
    }

    /** Follows a path, and names each link on the way and the end. Unlike a load, it goes on through what is not read yet. */
    private static void resolve(Manifest read, String path, Consumer<String> need) {
        Deque<String> steps = new ArrayDeque<>();
        push(path, steps);
        Deque<String> at = new ArrayDeque<>();
        for (int links = 0; !steps.isEmpty(); ) {
            String step = steps.pop();
            if (step.equals("..") ? at.isEmpty() : at.size() > TreeReader.MAX_DEPTH) {
                return;
            } else if (step.equals("..")) {
                at.removeLast();
                continue;
            }
            at.add(step);
            String here = String.join("/", at);
            if (read.get(here) instanceof Manifest.Link link) {
                need.accept(here);
                if (link.target().startsWith("/") || ++links > MAX_LINKS_IN_A_ROW) {
                    return;
                }
                at.removeLast();
                push(link.target(), steps);
            } else if ("..".equals(steps.peek())) {
                // A folder that is entered only to be left must still be there.
                need.accept(here);
            }
        }
        need.accept(String.join("/", at));
    }

    private static void push(String path, Deque<String> steps) {
        String[] names = path.split("/", -1);
        for (int i = names.length - 1; i >= 0; i--) {
            if (!names[i].isEmpty() && !names[i].equals(".")) {
                steps.push(names[i]);
            }
        }
    }

    boolean hasOutline() {
        return paths.size() > 1;
    }

    /** Returns whether a path is a folder's own, or lies below it. */
    static boolean holds(String folder, String path) {
        return folder.isEmpty() || (path + "/").startsWith(folder + "/");
    }
}
