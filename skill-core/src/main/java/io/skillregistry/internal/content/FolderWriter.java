package io.skillregistry.internal.content;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes a skill's files into an empty folder, for a checkout, a gate or a sandbox. Anyone who can enter the folder can
 * read them, since a script may run as another user, so it belongs in a {@link Scratch}.
 */
public final class FolderWriter {

    private final Path folder;
    private final long limit;
    private final String setting;
    private final Set<String> written = new HashSet<>();
    private long size;
    private boolean readOnly = true;

    public FolderWriter(Path folder) {
        this(folder, Long.MAX_VALUE, "");
    }

    /** Takes the most bytes of all files together, and the property that sets that. */
    public FolderWriter(Path folder, long limit, String setting) {
        this.folder = folder;
        this.limit = limit;
        this.setting = setting;
    }

    /** Lets the owner change the files, in a copy that nobody shares. */
    public FolderWriter writable() {
        readOnly = false;
        return this;
    }

    /** Writes one file, closes its content, and returns its hash. One that this system cannot name is logged and left out. */
    public String write(String path, InputStream content, boolean executable) throws IOException {
        try (InputStream in = new LimitedInput(
                content,
                limit - size,
                () -> new IOException("The skills in force are larger than " + setting + ". Raise it."))) {
            Path file;
            try {
                file = create(path);
            } catch (InvalidPathException | FileAlreadyExistsException e) {
                RegistryLog.failure(
                        "Cannot unpack " + Text.quote(path),
                        "(" + Text.reason(e) + "). Rename it, or run with a UTF-8 locale such as LANG=C.UTF-8.",
                        null);
                return ContentDigest.sha256(in, OutputStream.nullOutputStream());
            }
            String hash;
            try (OutputStream out = Files.newOutputStream(file)) {
                hash = ContentDigest.sha256(in, out);
            }
            permit(file, executable).setWritable(!readOnly, !readOnly);
            size += Files.size(file);
            written.add(path);
            return hash;
        }
    }

    private Path create(String path) throws IOException {
        Path file = folder.resolve(path).normalize();
        // On Windows, a name such as C:x would lead to another drive.
        if (!file.startsWith(folder)) {
            throw new InvalidPathException(path, "It leaves the folder on this file system");
        }
        createFolder(requireNonNull(file.getParent()));
        return Files.createFile(file);
    }

    private static void createFolder(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            createFolder(requireNonNull(path.getParent()));
            permit(Files.createDirectory(path), true);
        }
    }

    private static File permit(Path path, boolean executable) {
        File file = path.toFile();
        file.setReadable(true, false);
        file.setExecutable(executable, false);
        return file;
    }

    /** Returns the paths that were written. */
    public Set<String> written() {
        return written;
    }

    public long size() {
        return size;
    }
}
