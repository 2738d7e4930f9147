package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.runtime.RegistryLog;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The stores of a source's earlier commits that are still open. What a force-push has removed is only in these. */
final class ReplacedStores {

    private final GitSettings settings;
    private final List<Blobs> open = new CopyOnWriteArrayList<>();

    ReplacedStores(GitSettings settings) {
        this.settings = settings;
    }

    /** Takes a store that is no longer the current one. */
    void add(Blobs store) {
        open.add(store);
    }

    /** Closes each, unless a request in flight or a broken skill's last good version needs a file that only it has. */
    void closeUnused(Supplier<Blobs> currentStore, Stream<SourceListing> inUse) {
        // In this order, the current store is never among them.
        List<Blobs> stores = List.copyOf(open);
        if (stores.isEmpty()) {
            return;
        }
        Blobs current = currentStore.get();
        List<String> needed = inUse.distinct()
                .flatMap(listing -> listing.manifest().all(Manifest.File.class).values().stream())
                .map(Manifest.File::id)
                .filter(id -> !current.has(id))
                .toList();
        for (Blobs store : stores) {
            try {
                if (needed.stream().noneMatch(store::has) && open.remove(store)) {
                    store.replaceWith(current);
                }
            } catch (IOException e) {
                RegistryLog.failure("A temporary file of " + settings.locate(""), "cannot be closed.", e);
            }
        }
    }
}
