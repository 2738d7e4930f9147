package io.skillregistry.internal.source;

import io.skillregistry.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A folder on a file system.
 *
 * @param plugin the folder of the plugin that it is in
 * @param confined whether no link may leave it, as for a tenant
 */
public record DiskTree(Path path, @Nullable Path plugin, boolean confined) implements Tree {

    private static final int ATTEMPTS = 3;

    @Override
    public URI location() {
        return path.toUri();
    }

    @Override
    public String name() {
        return nameOf(path);
    }

    static String nameOf(Path path) {
        Path name = path.getFileName();
        return name == null ? "skill" : name.toString();
    }

    @Override
    public boolean exists() throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).isDirectory();
        } catch (NoSuchFileException e) {
            return false;
        } catch (FileSystemException e) {
            // "Not a directory": a file stands where one of its parents would.
            if (path.getParent() != null && Files.isRegularFile(path.getParent())) {
                return false;
            }
            throw e;
        }
    }

    /** Returns whether it is a link to nothing. */
    public boolean isDangling() {
        return Files.isSymbolicLink(path) && !Files.exists(path);
    }

    @Override
    public List<Tree> children() throws IOException {
        List<Tree> children = new ArrayList<>();
        List<Path> entries = entries(path);
        entries.sort(Comparator.comparing(DiskTree::nameOf));
        for (Path entry : entries) {
            if (!Names.isHidden(nameOf(entry)) && !Files.isRegularFile(entry)) {
                children.add(new DiskTree(entry, plugin, confined));
            }
        }
        return children;
    }

    static List<Path> entries(Path folder) throws IOException {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            for (Path entry : stream) {
                entries.add(entry);
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException(e.getMessage(), e);
        }
        return entries;
    }

    @Override
    public Optional<Tree> child(String relativePath) {
        try {
            return Names.split(relativePath)
                    .map(steps -> path.resolve(String.join("/", steps)))
                    .filter(child -> child.startsWith(path))
                    .map(child -> new DiskTree(child, plugin, confined));
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<InputStream> file(String relativePath) throws IOException {
        Path file = path.resolve(relativePath);
        return Files.isRegularFile(file) ? Optional.of(Files.newInputStream(file)) : Optional.empty();
    }

    @Override
    public Tree asPlugin() {
        return new DiskTree(path, path, confined);
    }

    /** Scans again if a ConfigMap or git-sync swapped its link meanwhile, so that two versions never mix. */
    @Override
    public List<Found> scan(ScanLimits limits, Set<Path> seen, Consumer<Problem> problems) throws IOException {
        for (int attempt = 1; ; attempt++) {
            List<Path> before = version();
            DiskScan scan = new DiskScan(this, before.get(0), limits, seen);
            scan.run();
            if (attempt == ATTEMPTS || before.equals(version())) {
                seen.addAll(scan.visited());
                scan.problems().forEach(problems);
                return scan.found();
            }
        }
    }

    private List<Path> version() throws IOException {
        Path real = path.toRealPath();
        Path data = real.resolve("..data");
        return List.of(real, Files.isSymbolicLink(data) ? Files.readSymbolicLink(data) : data);
    }

    @Override
    public boolean isParallel() {
        return true;
    }
}
