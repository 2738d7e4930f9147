package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns roots into a catalog, for all tenants or for one. It serves one thread at a time. */
public final class Loader {

    private final @Nullable String tenant;
    private final LoadSettings settings;
    private Map<Root, RootLoader> loaders = Map.of();
    private final StagedLoader staged;
    private Catalog catalog = Catalog.EMPTY;

    /** Whether a root differs from the catalog. It is a field so that a load that ends in an error loses no change. */
    private boolean changed;

    /** Whether it loads the registry's shared roots. Only their catalog has the settings files' switches and the application's own names. */
    private final boolean isShared;

    private PluginSwitches switches = PluginSwitches.NONE;

    public Loader(@Nullable String tenant, LoadSettings settings) {
        this(tenant, settings, tenant == null);
    }

    Loader(@Nullable String tenant, LoadSettings settings, boolean isShared) {
        this.tenant = tenant;
        this.settings = settings;
        this.isShared = isShared;
        this.staged = new StagedLoader(settings);
    }

    /** Loads one source by the rules of any root, outside a registry. */
    public static Catalog once(SkillSource source, LoadSettings settings) {
        return new Loader(null, settings, false).load(List.of(Root.source(source)), root -> true);
    }

    /** Loads the roots that pass the test or are new. Returns the same catalog as last time if nothing changed. */
    public Catalog load(List<Root> roots, Predicate<Root> readAgain) {
        if (isShared || roots.stream().anyMatch(root -> root.scope().isPlugin())) {
            switches = switches.reread(settings.pluginSettings());
        }
        List<Root> ranked = new ArrayList<>(roots);
        // The sort is stable, so roots of one scope stay in their order.
        ranked.sort((a, b) -> b.scope().compareTo(a.scope()));
        Map<Root, RootLoader> now = new LinkedHashMap<>();
        Set<Node> scanned = new HashSet<>();
        List<RootLoader> read = new ArrayList<>();
        for (Root root : ranked) {
            RootLoader known = loaders.get(root);
            RootLoader loader = known != null ? known : new RootLoader(root, tenant, settings);
            if (known == null || readAgain.test(root)) {
                changed |= loader.load(scanned, switches);
                read.add(loader);
            }
            now.put(root, loader);
        }
        for (RootLoader loader : read) {
            changed |= loader.explainIfEmpty(scanned);
        }
        changed |= !now.keySet().containsAll(loaders.keySet());
        loaders = now;
        PluginSwitches shown = isShared ? switches : PluginSwitches.NONE;
        Staged versions = staged.load(now, readAgain);
        if (changed || !shown.equals(catalog.switches()) || !Objects.equals(versions, catalog.staged())) {
            List<Part> parts = new ArrayList<>();
            List<Part> last = new ArrayList<>();
            Set<Problem> problems = new HashSet<>(shown.problems());
            now.forEach((root, loader) -> {
                (root.isLast() ? last : parts).addAll(loader.parts());
                problems.addAll(loader.problems());
            });
            // An install record may give a plugin another scope than its root's.
            parts.sort((a, b) -> b.origin().scope.compareTo(a.origin().scope));
            parts.addAll(last);
            if (isShared) {
                settings.ownNames()
                        .set(parts.stream()
                                .filter(part -> part.origin().trust == SkillSource.Trust.APPLICATION)
                                .toList());
            }
            catalog = new Catalog(parts, shown, problems, catalog, versions);
            changed = false;
        }
        return catalog;
    }

    /** Returns why the last load could not read one of the roots, if so. */
    public Optional<Problem> failure() {
        return loaders.values().stream()
                .flatMap(loader -> loader.failure().stream())
                .findFirst();
    }
}
