package io.skillregistry.internal.load;

import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.runtime.RegistryLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Loads the versions that the sources of one {@link Loader} have staged, as a small catalog of their own. */
final class StagedLoader {

    /** The root of what one source has staged. It is kept while the source's change token stays equal. */
    private record StagedRoot(Object token, Root root) {}

    private final Map<Root, StagedRoot> staged = new HashMap<>();
    private final LoadSettings settings;
    private @Nullable Loader loader;

    StagedLoader(LoadSettings settings) {
        this.settings = settings;
    }

    /** Returns what the roots' sources have staged, or null if nothing. */
    @Nullable
    Staged load(Map<Root, RootLoader> roots, Predicate<Root> readAgain) {
        staged.keySet().retainAll(roots.keySet());
        List<Root> found = new ArrayList<>();
        for (Map.Entry<Root, RootLoader> each : roots.entrySet()) {
            StagedRoot now = staged.compute(
                    each.getKey(),
                    (root, known) -> stagedBy(root, each.getValue().listing(), known));
            if (now != null) {
                found.add(now.root());
            }
        }
        if (found.isEmpty()) {
            loader = null;
            return null;
        }
        loader = loader != null ? loader : new Loader(null, settings, false);
        return new Staged(loader.load(found, root -> readAgain.test(root.released())), List.copyOf(roots.keySet()));
    }

    private static @Nullable StagedRoot stagedBy(
            Root root, @Nullable SourceListing listing, @Nullable StagedRoot known) {
        try {
            SkillSource source =
                    listing == null ? null : listing.source().staged().orElse(null);
            if (source == null) {
                return null;
            }
            Object token = source.changeToken().map(Object.class::cast).orElse(source);
            return known != null && known.token().equals(token) ? known : new StagedRoot(token, root.staged(source));
        } catch (IOException | RuntimeException e) {
            RegistryLog.failure(
                    root.location().toString(), "cannot give its staged versions, so the released ones serve", e);
            return null;
        }
    }
}
