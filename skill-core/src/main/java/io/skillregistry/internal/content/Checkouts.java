package io.skillregistry.internal.content;

import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives folders of sources real, read-only folders. Each is named after the digest of its files, so equal content shares
 * one and changed content gets another. It lasts while a listing that is in use has that content.
 */
public final class Checkouts {

    /** One version of one folder of one source. */
    private record Key(Object origin, String path, long stamp, String part) {}

    private record Checkout(Path folder, Set<String> files) {
        /** Cleaners of temporary files take them one by one, as each grows old. */
        boolean isWhole() {
            return Files.isDirectory(folder)
                    && files.stream().map(folder::resolve).allMatch(Files::exists);
        }
    }

    /** Lists the files to write, by their paths from the folder. */
    public interface Lister {
        Map<String, Node> list() throws IOException;
    }

    private final Map<Key, Checkout> checkouts = new HashMap<>();
    private @Nullable Scratch scratch;
    private boolean closed;

    /** Returns a real folder with the node's files: itself if it is on disk. Empty if nothing can be written.
     *
     * @param part tells apart the listers that give different files of one folder
     */
    public Optional<Path> of(Node node, String part, Lister files) {
        if (node instanceof DiskNode disk) {
            return Optional.of(disk.file());
        }
        SourceNode source = (SourceNode) node;
        Key key = new Key(source.listing().origin(), source.path(), source.stamp(), part);
        Path draft = null;
        try {
            synchronized (this) {
                Checkout known = checkouts.get(key);
                if (closed || (known != null && known.isWhole())) {
                    return Optional.ofNullable(known).map(Checkout::folder);
                }
                scratch = scratch != null ? scratch : new Scratch();
                draft = Files.createTempDirectory(scratch.folder(), "draft-");
            }
            // No lock is held while the source is read, so that a slow one holds up nobody else.
            FolderWriter writer = new FolderWriter(draft);
            Map<String, String> hashes = new HashMap<>();
            for (Map.Entry<String, Node> file : files.list().entrySet()) {
                boolean executable = file.getValue().isExecutable();
                hashes.put(
                        file.getKey(),
                        writer.write(file.getKey(), file.getValue().open(), executable) + (executable ? "x" : ""));
            }
            Checkout made = new Checkout(
                    draft.resolveSibling(ContentDigest.of(hashes).substring(ContentDigest.PREFIX.length())),
                    writer.written());
            return Optional.of(keep(key, draft, made));
        } catch (IOException e) {
            RegistryLog.failure(
                    "Cannot unpack " + node.location(),
                    "(" + Text.reason(e) + "). Check the source, and that java.io.tmpdir is writable.",
                    null);
            return Optional.empty();
        } finally {
            if (draft != null) {
                Scratch.discard(draft);
            }
        }
    }

    private synchronized Path keep(Key key, Path draft, Checkout made) throws IOException {
        if (!made.isWhole()) {
            Scratch.delete(made.folder());
            Files.move(draft, made.folder());
        }
        checkouts.put(key, made);
        return made.folder();
    }

    /** Deletes the folders whose content is in none of the listings that are still in use. */
    public synchronized void cleanUp(Supplier<Stream<SourceListing>> inUse) {
        if (checkouts.isEmpty()) {
            return;
        }
        Map<Object, List<SourceListing>> byOrigin =
                inUse.get().distinct().collect(Collectors.groupingBy(SourceListing::origin));
        Set<Path> folders =
                checkouts.values().stream().map(Checkout::folder).collect(Collectors.toCollection(HashSet::new));
        checkouts
                .keySet()
                .removeIf(key -> byOrigin.getOrDefault(key.origin(), List.of()).stream()
                        .noneMatch(
                                listing -> listing.root().top().at(key.path()).stamp() == key.stamp()));
        checkouts.values().forEach(shared -> folders.remove(shared.folder()));
        folders.forEach(Scratch::discard);
    }

    public synchronized void close() {
        closed = true;
        checkouts.clear();
        if (scratch != null) {
            scratch.close();
        }
    }
}
