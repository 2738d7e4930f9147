package io.skillregistry.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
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
import org.jspecify.annotations.Nullable;

/**
 * A folder on a file system.
 *
 * @param plugin the folder of the plugin that it is in
 * @param tenant the tenant's folder that it is in, if it is a tenant's root, which no link may leave
 */
public record DiskTree(
        Path path, @Nullable Path plugin, @Nullable Path tenant) implements Tree {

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
            if (isUnderAFile(path)) {
                return false;
            }
            throw e;
        }
    }

    /** Returns whether a path cannot exist, as when home is /dev/null, rather than being one that we may not see. */
    public static boolean isUnderAFile(Path path) {
        for (Path parent = path.getParent(); parent != null; parent = parent.getParent()) {
            if (Files.exists(parent)) {
                return !Files.isDirectory(parent);
            }
        }
        return false;
    }

    boolean confined() {
        return tenant != null;
    }

    /** Resolves it anew. A tenant's folder may be a link, as in a mount, but only to a folder of the same name. */
    Path real() throws IOException {
        Path real = path.toRealPath();
        if (tenant != null) {
            Path own = tenant.toRealPath();
            if (!nameOf(own).equals(nameOf(tenant)) || !real.startsWith(own)) {
                throw new Names.Refused("a link leaves the tenant's folder; replace the link with a folder");
            }
        }
        return real;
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
                children.add(new DiskTree(entry, plugin, tenant));
            }
        }
        return children;
    }

    /**
     * Returns a folder's entries by name alone. {@code File.list} takes half the system calls of a directory stream, but
     * gives strings, which lose a name that the locale cannot spell.
     */
    static List<Path> names(Path folder) throws IOException {
        String[] quick = folder.getFileSystem().equals(FileSystems.getDefault()) && isAscii(folder.toString())
                ? folder.toFile().list()
                : null;
        List<Path> names = new ArrayList<>();
        for (int i = 0; quick != null && i < quick.length && isAscii(quick[i]); i++) {
            names.add(folder.getFileSystem().getPath(quick[i]));
        }
        return quick != null && names.size() == quick.length
                ? names
                : entries(folder).stream().map(Path::getFileName).toList();
    }

    /** A question mark may stand for a character that was lost. */
    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > '~' || text.charAt(i) == '?') {
                return false;
            }
        }
        return true;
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
                    .map(child -> new DiskTree(child, plugin, tenant));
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
        return new DiskTree(path, path, tenant);
    }

    @Override
    public Scan scan(ScanLimits limits, Set<Path> seen) throws IOException {
        return new DiskScan(this, real(), limits, seen).run();
    }

    @Override
    public Object version() throws IOException {
        Path real = real();
        Path data = real.resolve("..data");
        return List.of(real, Files.isSymbolicLink(data) ? Files.readSymbolicLink(data) : data);
    }

    @Override
    public boolean isParallel() {
        return true;
    }
}
