package io.skillregistry.internal.source;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which real files are one skill's, for one call: real paths change when a link is swapped. */
final class DiskBounds {

    private final DiskFolder skill;
    private final Path folder;
    private final Path root;
    private final List<String> files = new ArrayList<>();
    private final List<Path> listed = new ArrayList<>();
    private final Set<Path> linked = new HashSet<>();
    private long stamp;
    private boolean timesTell = true;

    DiskBounds(DiskFolder skill) throws IOException {
        this.skill = skill;
        this.folder = skill.path().toRealPath();
        this.root = skill.root().real();
        if (skill.root().confined() && !folder.startsWith(root)) {
            throw Names.outOfBounds();
        }
    }

    /** Returns whether a real path is in the skill or its root, not hidden, and not in another skill. */
    boolean allows(Path real) throws IOException {
        Path at = real.startsWith(folder) ? folder : root;
        if (!real.startsWith(at)) {
            return false;
        }
        Path owner = skillFile(at);
        boolean isSkill = owner != null;
        boolean scanned = true;
        for (int i = at.getNameCount(); i < real.getNameCount(); i++) {
            String name = real.getName(i).toString();
            at = at.resolve(real.getName(i));
            boolean mount = name.startsWith("..") && Files.isDirectory(at);
            if ((Names.isHidden(name) && !mount) || isShortName(at)) {
                return false;
            }
            // A SKILL.md where the scan never goes, such as a template in assets, is only a file.
            scanned &= mount || Names.isScanned(name, isSkill);
            Path file = scanned && Files.isDirectory(at) ? skillFile(at) : null;
            isSkill = file != null;
            owner = isSkill ? file : owner;
        }
        return owner == null || isOwn(owner);
    }

    /** On a Windows drive mounted in Linux, ENV~1 opens .env, and the real path does not say so. */
    private static boolean isShortName(Path entry) throws IOException {
        return DiskTree.nameOf(entry).indexOf('~') >= 0
                && !DiskTree.entries(entry.resolveSibling("")).contains(entry);
    }

    private boolean isOwn(Path skillFile) throws IOException {
        Path own = folder.resolve(skill.skillFile());
        return skillFile.equals(own) || (Files.exists(skillFile) && skillFile.equals(own.toRealPath()));
    }

    private @Nullable Path skillFile(Path directory) throws IOException {
        if (directory.equals(folder)) {
            return folder.resolve(skill.skillFile());
        }
        return skillFile(DiskTree.entries(directory));
    }

    private static @Nullable Path skillFile(List<Path> entries) {
        for (Path entry : entries) {
            if (Names.isSkillFile(DiskTree.nameOf(entry)) && !Files.isDirectory(entry)) {
                return entry;
            }
        }
        return null;
    }

    Listing list() throws IOException {
        entered(folder, Files.readAttributes(folder, BasicFileAttributes.class));
        list(folder, "", true, 0);
        files.remove(skill.skillFile());
        Collections.sort(files);
        return new Listing(List.copyOf(files), timesTell ? List.copyOf(listed) : null, stamp);
    }

    private void entered(Path directory, BasicFileAttributes attributes) {
        listed.add(directory.equals(folder) ? skill.path() : skill.path().resolve(folder.relativize(directory)));
        stamp += Stamp.of(attributes);
        timesTell &= Stamp.isSettled(attributes);
    }

    private void list(Path directory, String prefix, boolean scanned, int depth) throws IOException {
        List<Path> entries = DiskTree.entries(directory);
        Path inner = depth > 0 && scanned ? skillFile(entries) : null;
        if (inner != null && !isOwn(inner)) {
            return;
        }
        Collections.sort(entries);
        for (Path entry : entries) {
            String name = DiskTree.nameOf(entry);
            if (Names.isHidden(name) || Names.isInstalled(name) || name.indexOf('\\') >= 0) {
                continue;
            }
            try {
                BasicFileAttributes attributes =
                        Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                Path real = entry;
                if (attributes.isSymbolicLink() || attributes.isOther()) {
                    timesTell = false;
                    real = entry.toRealPath();
                    attributes = Files.readAttributes(real, BasicFileAttributes.class);
                    // Each linked folder is listed once, or a few links could stand for millions of paths.
                    if (!allows(real)
                            || (attributes.isDirectory() && (directory.startsWith(real) || !linked.add(real)))) {
                        continue;
                    }
                }
                if (attributes.isRegularFile()) {
                    files.add(prefix + name);
                } else if (attributes.isDirectory() && depth < skill.limits().depth()) {
                    entered(real, attributes);
                    list(real, prefix + name + "/", scanned && Names.isScanned(name, depth == 0), depth + 1);
                }
            } catch (FileSystemException ignored) {
                // Dangling, unreadable or just deleted: open would not serve it either.
            }
        }
    }
}
