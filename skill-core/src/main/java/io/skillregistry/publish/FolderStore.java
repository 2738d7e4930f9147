package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.Stamp;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.state.DurableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps each log entry and each file as a file of its own, which appears by a rename. Reading creates nothing. */
final class FolderStore implements RepositoryStore {

    private static final int PAGE_BYTES = 4 << 20;
    private static final Pattern ENTRY_NAME = Pattern.compile("\\d{10}\\.json");

    private final Path folder;
    private final Path log;
    private final Path files;
    private final Path head;

    /** The hash and stamp of the entry that the last poll checked, so that an idle poll reads no file. */
    private volatile String checked = "";

    private volatile boolean hasHadEntries;

    FolderStore(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
        this.log = this.folder.resolve("log");
        this.files = this.folder.resolve("files");
        this.head = log.resolve(".head");
    }

    private Path entry(long number) {
        return log.resolve(String.format(Locale.ROOT, "%010d.json", number));
    }

    private Path file(String hash) throws IOException {
        if (!hash.matches("[0-9a-f]{64}")) {
            throw new IOException("the log holds a hash that is not one");
        }
        return files.resolve(hash.substring(0, 2)).resolve(hash);
    }

    /** A mount that has gone must not look like an empty repository or like damage, and nothing may be written in its place. */
    private void requireMounted() throws NoSuchFileException {
        if (hasHadEntries && !Files.isDirectory(log)) {
            throw new NoSuchFileException(log.toString(), null, "the folder has gone, or is not mounted");
        }
    }

    @Override
    public Optional<List<byte[]>> entriesAfter(long number, String hash) throws IOException {
        if (number > 0 && !hasHash(entry(number), hash)) {
            requireMounted();
            return Optional.empty();
        }
        if (number == 0) {
            requireMounted();
            // Version 0.2.0 left them open to every user.
            Stream.of(log, files).forEach(FolderStore::keepPrivate);
        }
        List<byte[]> entries = new ArrayList<>();
        for (long next = number + 1, bytes = 0; bytes < PAGE_BYTES; next++) {
            try {
                entries.add(Files.readAllBytes(entry(next)));
                bytes += entries.get(entries.size() - 1).length;
                hasHadEntries = true;
            } catch (NoSuchFileException e) {
                requireNoHole(next, number == 0 || !entries.isEmpty());
                break;
            }
        }
        return Optional.of(entries);
    }

    /** Throws if an entry is missing while a later one is there. The quick check looks only at the next. */
    private void requireNoHole(long number, boolean thorough) throws IOException {
        if ((thorough ? highestNumber() > number : Files.exists(entry(number + 1))) && !Files.exists(entry(number))) {
            throw new NoSuchFileException(
                    entry(number).toString(), null, "later entries are there, so restore this one from a backup");
        }
    }

    private long highestNumber() throws IOException {
        try (Stream<Path> entries = Files.list(log)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .filter(ENTRY_NAME.asMatchPredicate())
                    .mapToLong(name -> Long.parseLong(name, 0, 10, 10))
                    .max()
                    .orElse(0);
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
            return false;
        }
    }

    /** The file holds the number in ten digits, and then the entry. */
    @Override
    public Optional<Head> head() throws IOException {
        try {
            byte[] bytes = Files.readAllBytes(head);
            return Optional.of(new Head(
                    Long.parseLong(new String(bytes, 0, 10, US_ASCII)), Arrays.copyOfRange(bytes, 10, bytes.length)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            throw new IOException(head + " is damaged; it is only a copy, so delete it", e);
        }
    }

    @Override
    public boolean append(long number, String hash, byte[] entry) throws IOException {
        return append(number, entry, locked -> true);
    }

    private boolean append(long number, byte[] entry, DurableFile.Work<?> first) throws IOException {
        create(log);
        return DurableFile.locked(log, locked -> {
            if (Files.exists(entry(number)) || (number > 1 && !Files.exists(entry(number - 1)))) {
                return false;
            }
            requireNoHole(number, head().map(Head::number).orElse(-1L) != number - 1);
            first.run(locked);
            write(entry(number), entry);
            hasHadEntries = true;
            byte[] digits = String.format(Locale.ROOT, "%010d", number).getBytes(US_ASCII);
            try {
                write(
                        head,
                        ByteBuffer.allocate(digits.length + entry.length)
                                .put(digits)
                                .put(entry)
                                .array());
            } catch (IOException e) {
                // The entry stands, so the call must not fail.
                RegistryLog.failure(
                        head.toString(), "cannot be written, so a loss of the last entry would go unnoticed", e);
            }
            return true;
        });
    }

    @Override
    public boolean canErase() {
        return true;
    }

    @Override
    public boolean appendAndErase(
            long number, String hash, byte[] entry, Map<Long, byte[]> replacements, Predicate<String> keep)
            throws IOException {
        return append(number, entry, locked -> {
            for (Map.Entry<Long, byte[]> each : replacements.entrySet()) {
                write(entry(each.getKey()), each.getValue());
            }
            return !Files.isDirectory(files) || DurableFile.locked(files, real -> deleteFiles(real, keep));
        });
    }

    /** It also takes the temporary files that a crash has left. */
    private static boolean deleteFiles(Path real, Predicate<String> keep) throws IOException {
        List<Path> unwanted;
        try (Stream<Path> all = Files.walk(real, 2)) {
            unwanted = all.filter(file -> {
                        String name = file.getFileName().toString();
                        return name.matches("[0-9a-f]{64}(\\.tmp)?") && (name.endsWith(".tmp") || !keep.test(name));
                    })
                    .toList();
        }
        for (Path file : unwanted) {
            Files.delete(file);
        }
        unwanted.stream().map(file -> file.resolveSibling("")).distinct().forEach(DurableFile::syncFolder);
        return true;
    }

    @Override
    public Map<String, byte[]> readFiles(Collection<String> hashes) throws IOException {
        Map<String, byte[]> found = new HashMap<>();
        for (String hash : hashes) {
            try {
                found.put(hash, Files.readAllBytes(file(hash)));
            } catch (NoSuchFileException e) {
                // Otherwise the repository decides what a missing file means.
                requireMounted();
            }
        }
        return found;
    }

    @Override
    public void writeFiles(Map<String, byte[]> contents) throws IOException {
        create(files);
        DurableFile.locked(files, locked -> {
            for (Map.Entry<String, byte[]> each : contents.entrySet()) {
                create(file(each.getKey()).resolveSibling(""));
                write(file(each.getKey()), each.getValue());
            }
            return true;
        });
    }

    private void create(Path inner) throws IOException {
        if (!Files.isDirectory(inner)) {
            requireMounted();
            if (!inner.equals(folder)) {
                create(inner.resolveSibling(""));
            }
            keepPrivate(Files.createDirectories(inner));
            DurableFile.syncFolder(inner.resolveSibling(""));
        }
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        DurableFile.replace(file, bytes);
        keepPrivate(file);
    }

    /** Shuts out other users, if they have any access. A group that may write keeps its access, as replicas share through it. */
    private static void keepPrivate(Path path) {
        try {
            String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
            if (!mode.endsWith("---")) {
                String group = mode.charAt(4) == 'w' ? mode.substring(3, 6) : "---";
                Files.setPosixFilePermissions(
                        path, PosixFilePermissions.fromString(mode.substring(0, 3) + group + "---"));
            }
        } catch (NoSuchFileException | UnsupportedOperationException ignored) {
            // There is nothing to protect yet, or the file system has no such permissions.
        } catch (IOException e) {
            if (Files.isDirectory(path)) {
                String what = "can be read by every user, and this one cannot change that. Run chmod o-rwx on it.";
                RegistryLog.failure(path.toString(), what, null);
            }
        }
    }

    @Override
    public String description() {
        return folder.toString();
    }
}
