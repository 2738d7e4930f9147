package io.skillregistry.shell;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works on folders that a script has written to, and never follows a link. Only {@link #isLargerThan} may be called
 * while a script runs there, because a script could swap a folder for a link between a check and a use.
 */
final class FileTrees {

    /** Each entry counts as at least this much, so that the limit on bytes also limits their number. */
    static final long BLOCK = 4096;

    interface Visitor {

        /** Returns whether to go into the entry, if it is a folder. */
        boolean visit(Path entry, PosixFileAttributes attributes) throws IOException;
    }

    private FileTrees() {}

    /** Visits what lies below a folder, and gives the service back any right that a script took from it. */
    static void walk(Path folder, Visitor visitor) throws IOException {
        List<Path> pending = new ArrayList<>(List.of(folder));
        grant(folder, Files.readAttributes(folder, PosixFileAttributes.class, NOFOLLOW_LINKS));
        while (!pending.isEmpty()) {
            try (var entries = Files.newDirectoryStream(pending.remove(pending.size() - 1))) {
                for (Path entry : entries) {
                    var attributes = Files.readAttributes(entry, PosixFileAttributes.class, NOFOLLOW_LINKS);
                    grant(entry, attributes);
                    if (visitor.visit(entry, attributes) && attributes.isDirectory()) {
                        pending.add(entry);
                    }
                }
            }
        }
    }

    private static void grant(Path entry, PosixFileAttributes attributes) throws IOException {
        Set<PosixFilePermission> rights = attributes.permissions();
        if ((attributes.isDirectory() || attributes.isRegularFile())
                && rights.addAll(
                        PosixFilePermissions.fromString(attributes.isDirectory() ? "rwx------" : "r--------"))) {
            Files.setPosixFilePermissions(entry, rights);
        }
    }

    /** Sets rights whatever the umask is. A script may run as another user, and the folders above keep others out. */
    static Path permit(Path path, String rights) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(rights));
    }

    /** Measures folders that may be changing. One that a script has made unreadable, or too deep to name, counts as too large. */
    static boolean isLargerThan(long bytes, Path... folders) throws IOException {
        long[] room = {bytes};
        for (Path folder : folders) {
            Files.walkFileTree(folder, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path entry, BasicFileAttributes attributes) {
                    return visitFile(entry, attributes);
                }

                @Override
                public FileVisitResult visitFile(Path entry, BasicFileAttributes attributes) {
                    return take(Math.max(BLOCK, attributes.size()));
                }

                @Override
                public FileVisitResult visitFileFailed(Path entry, IOException e) {
                    return take(
                            e instanceof AccessDeniedException
                                            || entry.toString().length() > 4000
                                    ? bytes + 1
                                    : 0);
                }

                @Override
                public FileVisitResult postVisitDirectory(Path entry, @Nullable IOException e) {
                    return take(0);
                }

                private FileVisitResult take(long size) {
                    room[0] -= size;
                    return room[0] < 0 ? FileVisitResult.TERMINATE : FileVisitResult.CONTINUE;
                }
            });
        }
        return room[0] < 0;
    }
}
