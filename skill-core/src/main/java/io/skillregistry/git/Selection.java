package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Links;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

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

    /** Returns what the root needs, as far as the links that have been read show. */
    static Selection of(String root, Manifest read) {
        Set<String> paths = new HashSet<>(Set.of(root));
        Deque<String> open = new ArrayDeque<>(List.of(root));
        // What has not been read yet may well exist.
        Predicate<String> need = path -> {
            if (!holds(root, path) && paths.add(path)) {
                open.add(path);
            }
            return true;
        };
        for (String path; !root.isEmpty() && (path = open.poll()) != null; ) {
            Links.follow(read, path, need);
            if (read.get(path) instanceof Manifest.Folder folder
                    && folder.content().hasLinks()) {
                for (String link : folder.content().all(Manifest.Link.class).keySet()) {
                    Links.follow(read, path + "/" + link, need);
                }
            }
        }
        return new Selection(root, paths);
    }

    boolean hasOutline() {
        return paths.size() > 1;
    }

    /** Returns whether a path is a folder's own, or lies below it. */
    static boolean holds(String folder, String path) {
        return folder.isEmpty() || (path + "/").startsWith(folder + "/");
    }
}
