package io.skillregistry.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A skill's folder on a file system. */
record DiskFolder(DiskTree root, Path path, String skillFile, ScanLimits limits) implements SkillFolder {

    @Override
    public Object key() {
        return path;
    }

    @Override
    public URI location() {
        return path.resolve(skillFile).toUri();
    }

    @Override
    public String name() {
        return DiskTree.nameOf(path);
    }

    @Override
    public List<String> steps() {
        List<String> steps = new ArrayList<>();
        root.path().relativize(path).forEach(step -> steps.add(step.toString()));
        return steps;
    }

    @Override
    public InputStream openSkillFile() throws IOException {
        if (root.confined() && !path.resolve(skillFile).toRealPath().startsWith(root.real())) {
            throw Names.outOfBounds();
        }
        return Files.newInputStream(path.resolve(skillFile));
    }

    @Override
    public boolean leavesRoot() throws IOException {
        Path file = path.resolve(skillFile);
        if (!Files.isSymbolicLink(file)) {
            return false;
        }
        Path target = file.toRealPath();
        return !new DiskBounds(this).allows(target);
    }

    @Override
    public void checkSkillFile() throws IOException {
        if (!Files.readAttributes(path.resolve(skillFile), BasicFileAttributes.class)
                .isRegularFile()) {
            throw new Names.Refused("it is not a plain file");
        }
    }

    @Override
    public Listing list() throws IOException {
        return new DiskBounds(this).list();
    }

    @Override
    public InputStream open(List<String> steps) throws IOException {
        try {
            Path real = path.resolve(String.join("/", steps)).toRealPath();
            if (!new DiskBounds(this).allows(real) || !Files.isRegularFile(real, LinkOption.NOFOLLOW_LINKS)) {
                throw Names.outOfBounds();
            }
            return Files.newInputStream(real);
        } catch (InvalidPathException | NoSuchFileException e) {
            throw Names.outOfBounds();
        }
    }

    @Override
    public Optional<Path> directory() {
        return Optional.of(path);
    }

    @Override
    public Optional<Path> pluginDirectory() {
        return Optional.of(Objects.requireNonNullElse(root.plugin(), path));
    }
}
