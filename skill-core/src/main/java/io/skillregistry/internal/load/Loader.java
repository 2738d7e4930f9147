package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** What those files say, and what is wrong with them, is no business of a tenant's or an upload's. */
    private boolean readsSettingsFiles;

    public Loader(@Nullable String tenant, LoadSettings settings) {
        this.tenant = tenant;
        this.readsSettingsFiles = tenant == null;
        this.settings = settings;
        this.staged = new StagedLoader(settings);
    }

    /** Loads one source by the rules of any root, outside a registry. */
    public static Catalog once(SkillSource source, LoadSettings settings) {
        Loader loader = new Loader(null, settings);
        loader.readsSettingsFiles = false;
        return loader.load(List.of(Root.source(source)), root -> true);
    }

    /** Loads the roots that pass the test or are new. Returns the same catalog as last time if nothing changed. */
    public Catalog load(List<Root> roots, Predicate<Root> readAgain) {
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
                changed |= loader.load(scanned);
                read.add(loader);
            }
            now.put(root, loader);
        }
        for (RootLoader loader : read) {
            changed |= loader.explainIfEmpty(scanned);
        }
        PluginSwitches switches =
                readsSettingsFiles ? catalog.switches().reread(settings.pluginSettings()) : PluginSwitches.NONE;
        changed |= !switches.switches().equals(catalog.switches().switches())
                || !switches.problems().equals(catalog.switches().problems())
                || !now.keySet().containsAll(loaders.keySet());
        loaders = now;
        changed |= staged.load(now, readAgain);

        if (changed) {
            List<Part> parts = new ArrayList<>();
            Set<Problem> problems = new HashSet<>(switches.problems());
            List<Part> last = new ArrayList<>();
            now.forEach((root, loader) -> {
                (isLast(root) ? last : parts).addAll(loader.parts());
                problems.addAll(loader.problems());
            });
            // An install record may give a plugin another scope than its root's.
            parts.sort((a, b) -> b.origin().scope.compareTo(a.origin().scope));
            parts.addAll(last);
            // The loaders of tenants and of single sources share the settings, and have no root of the application's.
            if (roots.stream().anyMatch(root -> root.trust() == SkillSource.Trust.APPLICATION)) {
                settings.ownNames()
                        .set(parts.stream()
                                .filter(part -> part.origin().trust == SkillSource.Trust.APPLICATION)
                                .toList());
            }
            catalog = new Catalog(parts, switches, problems, catalog, staged.result(now));
            changed = false;
        }
        return catalog;
    }

    static boolean isLast(Root root) {
        return root.source() != null && root.source().precedence() == SkillSource.Precedence.LAST;
    }

    List<Part> partsOf(Root root) {
        return requireNonNull(loaders.get(root)).parts();
    }

    /** Returns why the last load could not read one of the roots, if so. */
    public Optional<Problem> failure() {
        return loaders.values().stream()
                .flatMap(loader -> loader.failure().stream())
                .findFirst();
    }
}
