package io.skillregistry.internal.state;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Gives a new file the owner, group and permissions of the file that it replaces. */
final class FileAccess {

    private static final String UNIX = "unix:mode,uid,gid";

    private FileAccess() {}

    /**
     * Returns whether a new file already has all of an old one's access, as it usually does. Numbers are compared, since
     * looking up an owner's name can mean asking a directory server.
     */
    static boolean isAlike(Path old, Path fresh) {
        try {
            Map<String, Object> access = Files.readAttributes(old, UNIX);
            // Java cannot read a POSIX access control list. Such a list never grants more than the group's permissions,
            // so it does not matter if those are the same as everyone's.
            return access.get("mode") instanceof Integer mode
                    && (mode >> 3 & 7) == (mode & 7)
                    && access.equals(Files.readAttributes(fresh, UNIX));
        } catch (IOException | UnsupportedOperationException notUnix) {
            return false;
        }
    }

    /** Copies the whole file, which is the one way that Java has to copy an access control list. */
    static void copyWithContent(Path from, Path to) {
        try {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException ignored) {
            // Some mounts refuse to set a file's times. They have no such lists either.
        }
    }

    /** Copies the mode, the group and the owner, as far as this process may. */
    static void copy(Path from, Path to, PosixFilePermission... also) {
        PosixFileAttributeView target = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (target == null) {
            return;
        }
        try {
            PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
            Set<PosixFilePermission> permissions = new HashSet<>(old.permissions());
            Collections.addAll(permissions, also);
            target.setPermissions(permissions);
            target.setGroup(old.group());
            target.setOwner(old.owner());
        } catch (IOException ignored) {
            // There is no old file, the mount has no modes, or only root may give a file away.
        }
    }
}
