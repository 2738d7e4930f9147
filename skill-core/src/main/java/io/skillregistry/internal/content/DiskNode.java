package io.skillregistry.internal.content;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A path on a file system. */
public record DiskNode(Path file) implements Node {

    @Override
    public String name() {
        Path name = file.getFileName();
        return name == null ? "skill" : name.toString();
    }

    @Override
    public String path() {
        return file.toString();
    }

    @Override
    public boolean isExecutable() {
        return Files.isExecutable(file);
    }

    @Override
    public URI location() {
        return file.toUri();
    }

    @Override
    public @Nullable Node parent() {
        Path parent = file.getParent();
        return parent == null ? null : new DiskNode(parent);
    }

    @Override
    public Optional<Node> resolve(List<String> steps) {
        try {
            Path below = file.resolve(String.join("/", steps));
            return below.startsWith(file) ? Optional.of(new DiskNode(below)) : Optional.empty();
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    @Override
    public Node child(String name) {
        return new DiskNode(file.resolve(name));
    }

    @Override
    public Node withNameOf(Node entry) {
        return new DiskNode(file.resolve(((DiskNode) entry).file.getFileName()));
    }

    @Override
    public List<Node> entries() throws IOException {
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(file)) {
            List<Node> entries = new ArrayList<>();
            for (Path entry : stream) {
                entries.add(new DiskNode(entry));
            }
            return entries;
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
    }

    @Override
    public Attributes attributes() throws IOException {
        BasicFileAttributes stat = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        // Java reports a Windows junction as "other", although it leads to a folder as a link does.
        boolean link = stat.isSymbolicLink() || (stat.isOther() && Files.isDirectory(file));
        return new Attributes(
                link ? Kind.LINK : kindOf(stat),
                stat.size(),
                Stamp.of(stat),
                stat.lastModifiedTime().toMillis());
    }

    @Override
    public @Nullable Kind kind() throws IOException {
        try {
            return kindOf(Files.readAttributes(file, BasicFileAttributes.class));
        } catch (NoSuchFileException e) {
            return null;
        } catch (FileSystemException e) {
            if (Files.isSymbolicLink(file) || isUnderAFile(file)) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public boolean isPresent() throws IOException {
        return kind() != null || Files.isSymbolicLink(file);
    }

    private static Kind kindOf(BasicFileAttributes stat) {
        return stat.isRegularFile() ? Kind.FILE : stat.isDirectory() ? Kind.FOLDER : Kind.OTHER;
    }

    /** Returns whether a path cannot exist, as when home is /dev/null, rather than being one that we may not see. */
    public static boolean isUnderAFile(Path file) {
        for (Path parent = file.getParent(); parent != null; parent = parent.getParent()) {
            if (Files.exists(parent)) {
                return !Files.isDirectory(parent);
            }
        }
        return false;
    }

    @Override
    public Node real() throws IOException {
        return new DiskNode(file.toRealPath());
    }

    @Override
    public boolean isWithin(Node folder) {
        return folder instanceof DiskNode disk && file.startsWith(disk.file);
    }

    @Override
    public InputStream open() throws IOException {
        return Files.newInputStream(file);
    }

    // A record's generated methods are slow to start, and a first load calls these two for every folder.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DiskNode that && file.equals(that.file);
    }

    @Override
    public int hashCode() {
        return file.hashCode();
    }
}
