package io.skillregistry.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * An archive of what a source serves, for its next start. It is one file with a checksum, which is replaced by a rename
 * and is read only at start-up. So processes can share it without a lock, and damage to it never reaches a running one.
 * The file's time is that of the last fetch.
 */
final class CacheFile {

    private static final String FORMAT = "skill-registry git cache 2";

    /** What the file holds. The last of the commits is the newest. */
    record Content(List<Commit> commits, Instant fetched) {}

    private final Path folder;
    private final Path file;

    CacheFile(Path folder, GitSettings settings) {
        GitAddress address = settings.address;
        // Over SSH a path may start at the user's home, so two users may mean two repositories by it.
        String remote = (address.isSsh() ? address.user() + "@" : "") + address.remote();
        this.folder = folder;
        this.file = folder.resolve(
                UUID.nameUUIDFromBytes(String.join("\n", remote, settings.ref, settings.root)
                                .getBytes(UTF_8)) + ".skills");
    }

    boolean exists() {
        return Files.exists(file);
    }

    Content read() throws IOException {
        Instant fetched = Files.getLastModifiedTime(file).toInstant();
        CRC32C checksum = new CRC32C();
        Blobs blobs = new Blobs();
        try (DataInputStream in = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), checksum))) {
            List<Commit> commits = new ArrayList<>();
            for (String id : readIds(in)) {
                commits.add(readCommit(in, id, blobs));
            }
            if (checksum.getValue() != in.readLong()) {
                throw new IOException("its checksum is wrong");
            }
            return new Content(commits, fetched);
        } catch (IOException | RuntimeException e) {
            blobs.close();
            throw e;
        }
    }

    private static List<String> readIds(DataInputStream in) throws IOException {
        if (!in.readUTF().equals(FORMAT)) {
            throw new IOException("it has another format");
        }
        return List.of(in.readUTF().split(" ", -1));
    }

    /** Each record is a letter and a path. A file's bytes follow the first record that names them. */
    private static Commit readCommit(DataInputStream in, String id, Blobs blobs) throws IOException {
        Map<String, Manifest.Entry> entries = new HashMap<>();
        Map<String, String> leftOut = new TreeMap<>();
        for (int kind; (kind = in.readByte()) != '.'; ) {
            String path = in.readUTF();
            String text = in.readUTF();
            if (kind == 'L') {
                entries.put(path, new Manifest.Link(text));
            } else if (kind == '-') {
                leftOut.put(path, text);
            } else {
                long size = in.readLong();
                if (!blobs.has(text)) {
                    blobs.put(in, size, () -> text);
                }
                entries.put(path, new Manifest.File(text, size, kind == 'X'));
            }
        }
        return new Commit(id, Manifest.EMPTY.with(entries), leftOut, blobs, null);
    }

    /** Returns whether the file is there, and this is its newest commit. It reads only the start of the file. */
    boolean endsWith(String commit) {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
            return String.join(" ", readIds(in)).endsWith(commit);
        } catch (IOException e) {
            return false;
        }
    }

    void write(Content content) throws IOException {
        Files.createDirectories(folder);
        String name = file.getFileName().toString();
        // These were left by a kill, or belong to a process that is saving the same source and may leave that to us.
        try (DirectoryStream<Path> unfinished = Files.newDirectoryStream(folder, name + "*.tmp")) {
            for (Path each : unfinished) {
                Files.deleteIfExists(each);
            }
        }
        Path next = Files.createTempFile(folder, name, ".tmp");
        try {
            CRC32C checksum = new CRC32C();
            try (FileChannel channel = FileChannel.open(next, StandardOpenOption.WRITE)) {
                DataOutputStream out = new DataOutputStream(new CheckedOutputStream(
                        new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16), checksum));
                out.writeUTF(FORMAT);
                out.writeUTF(content.commits().stream().map(Commit::id).collect(Collectors.joining(" ")));
                Set<String> written = new HashSet<>();
                for (Commit commit : content.commits()) {
                    write(commit, out, written);
                }
                out.writeLong(checksum.getValue());
                out.flush();
                channel.force(true);
            }
            Files.setLastModifiedTime(next, FileTime.from(content.fetched()));
            Files.move(next, file, ATOMIC_MOVE);
        } catch (NoSuchFileException ignored) {
            // Another process has taken over the saving.
        } finally {
            Files.deleteIfExists(next);
        }
    }

    private static void write(Commit commit, DataOutputStream out, Set<String> written) throws IOException {
        for (Map.Entry<String, Manifest.Entry> each :
                commit.manifest().all(Manifest.Entry.class).entrySet()) {
            if (each.getValue() instanceof Manifest.Link link) {
                write(out, 'L', each.getKey(), link.target());
            } else if (each.getValue() instanceof Manifest.File stored) {
                write(out, stored.executable() ? 'X' : 'F', each.getKey(), stored.id());
                out.writeLong(stored.size());
                if (stored.size() > 0 && written.add(stored.id())) {
                    commit.blobs().open(stored.id()).transferTo(out);
                }
            }
        }
        for (Map.Entry<String, String> each : commit.leftOut().entrySet()) {
            write(out, '-', each.getKey(), each.getValue());
        }
        out.writeByte('.');
    }

    private static void write(DataOutputStream out, char kind, String path, String text) throws IOException {
        out.writeByte(kind);
        out.writeUTF(path);
        out.writeUTF(text);
    }

    /** Notes that a fetch found nothing new. */
    void touch(Instant fetched) throws IOException {
        Files.setLastModifiedTime(file, FileTime.from(fetched));
    }
}
