package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.runtime.RegistryLog;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the versions that the sources of one {@link Loader} have staged, as a small catalog of their own. */
final class StagedLoader {

    /** The root of what one source has staged. It is kept while the token stays equal. */
    private record Twin(Object token, Root root) {}

    private final Map<Root, Twin> twins = new HashMap<>();
    private final LoadSettings settings;
    private @Nullable Loader loader;
    private Catalog skills = Catalog.EMPTY;

    StagedLoader(LoadSettings settings) {
        this.settings = settings;
    }

    /** Returns whether anything differs from the last load. */
    boolean load(Map<Root, RootLoader> roots, Predicate<Root> readAgain) {
        twins.keySet().retainAll(roots.keySet());
        roots.forEach((root, loaded) -> twins.compute(root, (same, known) -> twin(root, loaded.listing(), known)));
        Catalog before = skills;
        if (twins.isEmpty()) {
            loader = null;
            skills = Catalog.EMPTY;
        } else {
            List<Root> all = roots.keySet().stream().filter(twins::containsKey).toList();
            loader = loader != null ? loader : new Loader(null, settings);
            skills = loader.load(
                    twinsOf(all), twinsOf(all.stream().filter(readAgain).toList())::contains);
        }
        return !skills.equals(before);
    }

    private List<Root> twinsOf(List<Root> roots) {
        return roots.stream()
                .map(root -> requireNonNull(twins.get(root)).root())
                .toList();
    }

    private static @Nullable Twin twin(Root root, @Nullable SourceListing listing, @Nullable Twin known) {
        try {
            SkillSource staged =
                    listing == null ? null : listing.source().staged().orElse(null);
            if (staged == null) {
                return null;
            }
            Object token = staged.changeToken().map(Object.class::cast).orElse(staged);
            return known != null && known.token().equals(token) ? known : new Twin(token, root.staged(staged));
        } catch (IOException | RuntimeException e) {
            RegistryLog.failure(
                    root.location().toString(), "cannot give its staged versions, so the released ones serve", e);
            return null;
        }
    }

    /** Returns what the last load found, or null if nothing is staged. The roots are in the order of their precedence. */
    @Nullable
    Staged result(Map<Root, RootLoader> roots) {
        if (loader == null) {
            return null;
        }
        Map<Object, Staged.Rank> ranks = new HashMap<>();
        int later = roots.size();
        for (Map.Entry<Root, RootLoader> root : roots.entrySet()) {
            later--;
            Twin twin = twins.get(root.getKey());
            for (Part part : Stream.concat(
                            root.getValue().parts().stream(),
                            twin == null ? Stream.empty() : loader.partsOf(twin.root()).stream())
                    .toList()) {
                ranks.put(part.origin(), new Staged.Rank(Loader.isLast(root.getKey()), part.origin().scope, later));
            }
        }
        return new Staged(skills, ranks);
    }
}
