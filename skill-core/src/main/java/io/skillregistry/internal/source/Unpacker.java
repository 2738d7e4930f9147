package io.skillregistry.internal.source;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives skills from a source real folders, in one private temporary folder that goes when the registry closes. */
public final class Unpacker {

    private record Unpacked(long stamp, Path folder) {}

    private final Map<List<String>, Unpacked> unpacked = new HashMap<>();
    private @Nullable Path home;
    private boolean closed;

    synchronized Optional<Path> unpack(SourceTree tree, String prefix) {
        List<String> key = List.of(tree.id(), prefix);
        long stamp = tree.stamp(prefix);
        Unpacked old = unpacked.get(key);
        if (old != null && old.stamp() == stamp && Files.isDirectory(old.folder())) {
            return Optional.of(old.folder());
        }
        if (closed) {
            return Optional.empty();
        }
        Path folder = null;
        try {
            // A cleaner of temporary files may have taken it; the old name is not ours to make again.
            if (home == null || !Files.isDirectory(home)) {
                home = Files.createTempDirectory("skills-");
            }
            folder = Files.createTempDirectory(home, "");
            copy(tree, prefix, folder);
        } catch (IOException | InvalidPathException e) {
            delete(folder);
            System.getLogger(Unpacker.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot unpack " + tree.locate(prefix) + " (" + Text.reason(e)
                                    + "). Make java.io.tmpdir writable to give it a real folder.");
            return Optional.empty();
        }
        delete(old == null ? null : old.folder());
        unpacked.put(key, new Unpacked(stamp, folder));
        return Optional.of(folder);
    }

    private static void copy(SourceTree tree, String prefix, Path folder) throws IOException {
        for (String path : tree.under(prefix).keySet()) {
            String relative = "/" + path.substring(prefix.length());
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
            }
        }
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
