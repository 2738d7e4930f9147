package io.skillregistry.shell;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The Node packages in the operator's mounts. {@code import} ignores NODE_PATH, and looks only above the script. */
final class NodePackages {

    private static final String NAME = "node_modules";

    private NodePackages() {}

    static List<Path> folders(List<Path> mounts) {
        return mounts.stream()
                .flatMap(mount -> Stream.of(
                        mount, mount.resolve(NAME), mount.resolve("lib").resolve(NAME)))
                .filter(folder -> folder.endsWith(NAME) && Files.isDirectory(folder))
                .distinct()
                .toList();
    }

    /** Returns what to mount, by its path in the sandbox, for them all to be in {@code /node_modules}. The first of a name wins. */
    static Map<Path, Path> atTheRoot(List<Path> mounts) throws IOException {
        List<Path> folders = folders(mounts);
        Map<Path, Path> shown = new TreeMap<>();
        for (Path folder : folders) {
            if (folders.size() == 1) {
                shown.put(Path.of("/", NAME), folder);
            } else {
                addPackages(folder, Path.of("/", NAME), shown);
            }
        }
        return shown;
    }

    private static void addPackages(Path folder, Path target, Map<Path, Path> shown) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, Files::isDirectory)) {
            for (Path entry : entries) {
                String name = String.valueOf(entry.getFileName());
                if (name.startsWith("@")) {
                    addPackages(entry, target.resolve(name), shown);
                } else if (!name.startsWith(".") && !Files.isSymbolicLink(entry)) {
                    shown.putIfAbsent(target.resolve(name), entry);
                }
            }
        }
    }
}
