package io.skillregistry.publish;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.Stamp;
import io.skillregistry.internal.state.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps each log entry and each file as a file of its own, which appears by a rename. Reading creates nothing. */
final class FolderStore implements RepositoryStore {

    private final Path folder;
    private final Path log;

    /** The hash and stamp of the entry that the last poll checked, so that an idle poll reads no file. */
    private volatile String checked = "";

    FolderStore(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
        this.log = this.folder.resolve("log");
    }

    private Path entry(long number) {
        return log.resolve(String.format(Locale.ROOT, "%010d.json", number));
    }

    private Path file(String hash) throws IOException {
        if (!hash.matches("[0-9a-f]{64}")) {
            throw new IOException("the log holds a hash that is not one");
        }
        return folder.resolve("files").resolve(hash.substring(0, 2)).resolve(hash);
    }

    @Override
    public Optional<List<byte[]>> entriesAfter(long number, String hash) throws IOException {
        if (number > 0 && !hasHash(entry(number), hash)) {
            return Optional.empty();
        }
        // At the start the entries are counted, so that a missing one is not taken for the end of the log.
        long known = number == 0 ? count() : 0;
        List<byte[]> entries = new ArrayList<>();
        for (long next = number + 1; ; next++) {
            try {
                entries.add(Files.readAllBytes(entry(next)));
            } catch (NoSuchFileException e) {
                if (next <= known) {
                    throw e;
                }
                return Optional.of(entries);
            }
        }
    }

    private long count() throws IOException {
        try (Stream<Path> entries = Files.list(log)) {
            return entries.filter(entry -> entry.getFileName().toString().matches("\\d{10}\\.json"))
                    .count();
        } catch (NoSuchFileException e) {
            return 0;
        }
    }

    private boolean hasHash(Path entry, String hash) throws IOException {
        try {
            String stamped = hash + Stamp.of(Files.readAttributes(entry, BasicFileAttributes.class));
            if (!stamped.equals(checked) && !hash.equals(ContentDigest.sha256(Files.readAllBytes(entry)))) {
                return false;
            }
            checked = stamped;
            return true;
        } catch (NoSuchFileException e) {
            // A mount that has gone must not look like a repository in which nothing was ever released.
            if (!Files.isDirectory(log)) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public boolean append(long number, String hash, byte[] entry) throws IOException {
        return DurableFile.locked(log, locked -> {
            if (Files.exists(entry(number)) || (number > 1 && !Files.exists(entry(number - 1)))) {
                return false;
            }
            write(entry(number), entry);
            return true;
        });
    }

    @Override
    public Map<String, byte[]> readFiles(Collection<String> hashes) throws IOException {
        Map<String, byte[]> files = new HashMap<>();
        for (String hash : hashes) {
            try {
                files.put(hash, Files.readAllBytes(file(hash)));
            } catch (NoSuchFileException ignored) {
                // The repository decides what a missing file means.
            }
        }
        return files;
    }

    @Override
    public void writeFiles(Map<String, byte[]> files) throws IOException {
        DurableFile.locked(folder.resolve("files"), locked -> {
            for (Map.Entry<String, byte[]> each : files.entrySet()) {
                write(file(each.getKey()), each.getValue());
            }
            return true;
        });
    }

    private void write(Path file, byte[] bytes) throws IOException {
        Path parent = file.resolveSibling("");
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
            Stream.of(parent.resolveSibling(""), folder, folder.resolveSibling(""))
                    .forEach(DurableFile::syncFolder);
        }
        DurableFile.replace(file, bytes);
    }

    @Override
    public String description() {
        return folder.toString();
    }
}
