package io.skillregistry.internal.source;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives skills from a source real folders, in one private temporary folder that goes when the registry closes. */
public final class Unpacker {

    private record Unpacked(long stamp, Path folder, List<Path> files) {

        /** Cleaners of temporary files take them one by one, as each grows old. */
        boolean isWhole() {
            return files.stream().allMatch(Files::exists);
        }
    }

    private final Map<List<String>, Unpacked> unpacked = new HashMap<>();
    private @Nullable Path home;
    private boolean closed;

    synchronized Optional<Path> unpack(SourceTree tree, String prefix) {
        List<String> key = List.of(tree.id(), prefix);
        long stamp = tree.stamp(prefix);
        Unpacked old = unpacked.get(key);
        if (old != null && old.stamp() == stamp && old.isWhole()) {
            return Optional.of(old.folder());
        }
        if (closed) {
            return Optional.empty();
        }
        Path folder = null;
        List<Path> files;
        try {
            // A cleaner of temporary files may have taken it; the old name is not ours to make again.
            if (home == null || !Files.isDirectory(home)) {
                home = Files.createTempDirectory("skills-");
            }
            folder = Files.createTempDirectory(home, "");
            files = copy(tree, prefix, folder);
        } catch (IOException e) {
            delete(folder);
            warn(tree.locate(prefix), e, "Make java.io.tmpdir writable to give it a real folder.");
            return Optional.empty();
        }
        delete(old == null ? null : old.folder());
        unpacked.put(key, new Unpacked(stamp, folder, files));
        return Optional.of(folder);
    }

    private static List<Path> copy(SourceTree tree, String prefix, Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String path : tree.under(prefix).keySet()) {
            String relative = "/" + path.substring(prefix.length());
            try {
                Path file = folder.resolve(relative.substring(1)).normalize();
                if (!relative.contains("/.") && file.startsWith(folder)) {
                    Files.createDirectories(requireNonNull(file.getParent()));
                    try (InputStream in = tree.open(path)) {
                        Files.copy(in, file);
                    }
                    // A jar keeps no permissions.
                    if (relative.contains("/scripts/")) {
                        file.toFile().setExecutable(true);
                    }
                    files.add(file);
                }
            } catch (InvalidPathException e) {
                warn(tree.locate(path), e, "Rename it, or run with a UTF-8 locale such as LANG=C.UTF-8.");
            } catch (FileAlreadyExistsException e) {
                warn(tree.locate(path), e, "Rename it: this file system takes it for another of the skill's files.");
            }
        }
        return files;
    }

    private static void warn(URI what, Exception why, String fix) {
        System.getLogger(Unpacker.class.getName())
                .log(System.Logger.Level.WARNING, "Cannot unpack " + what + " (" + Text.reason(why) + "). " + fix);
    }

    public synchronized void close() {
        closed = true;
        delete(home);
    }

    private static void delete(@Nullable Path folder) {
        if (folder != null) {
            try (Stream<Path> paths = Files.walk(folder)) {
                paths.sorted(Comparator.reverseOrder())
                        .forEach(path -> path.toFile().delete());
            } catch (IOException | UncheckedIOException ignored) {
                // What is left is in the temporary folder, for the system to clear.
            }
        }
    }
}
