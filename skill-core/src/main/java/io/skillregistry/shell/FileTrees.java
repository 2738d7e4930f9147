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

    interface Visitor {

        /** Returns whether to go on. */
        boolean visit(Path entry, PosixFileAttributes attributes) throws IOException;
    }

    private FileTrees() {}

    /** Visits what lies below some folders, and gives the service back any right that a script took from it. */
    static void walk(List<Path> folders, Visitor visitor) throws IOException {
        List<Path> pending = new ArrayList<>(folders);
        while (!pending.isEmpty()) {
            try (var entries = Files.newDirectoryStream(pending.remove(pending.size() - 1))) {
                for (Path entry : entries) {
                    var attributes = Files.readAttributes(entry, PosixFileAttributes.class, NOFOLLOW_LINKS);
                    grant(entry, attributes);
                    if (!visitor.visit(entry, attributes)) {
                        return;
                    } else if (attributes.isDirectory()) {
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
                        PosixFilePermissions.fromString(attributes.isDirectory() ? "rwx------" : "rw-------"))) {
            Files.setPosixFilePermissions(entry, rights);
        }
    }

    /** Sets rights whatever the umask is. A script may run as another user, and the folders above keep others out. */
    static Path permit(Path path, String rights) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(rights));
    }

    /** Measures folders that may be changing. One that a script has made unreadable, or too deep to name, counts as too large. */
    static boolean isLargerThan(long bytes, Path... folders) throws IOException {
        // The folders themselves and the one for outputs do not count.
        long[] room = {bytes + 3 * Listing.BLOCK, Listing.budgetForNames(bytes)};
        for (Path folder : folders) {
            Files.walkFileTree(folder, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path entry, BasicFileAttributes attributes) {
                    return visitFile(entry, attributes);
                }

                @Override
                public FileVisitResult visitFile(Path entry, BasicFileAttributes attributes) {
                    room[1] -= Listing.ENTRY_OVERHEAD
                            + entry.toString().length()
                            - folder.toString().length();
                    return take(room[1] < 0 ? Long.MAX_VALUE : Math.max(Listing.BLOCK, attributes.size()));
                }

                @Override
                public FileVisitResult visitFileFailed(Path entry, IOException e) {
                    return take(
                            e instanceof AccessDeniedException
                                            || entry.toString().length() > 4000
                                    ? Long.MAX_VALUE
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
