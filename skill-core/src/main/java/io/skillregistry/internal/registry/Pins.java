package io.skillregistry.internal.registry;

import io.skillregistry.internal.load.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalogs that requests in flight are reading. A pin that nobody releases is forgotten when it is collected. */
final class Pins {

    private final Set<Pin> held = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final Runnable cleanUp;

    Pins(Runnable cleanUp) {
        this.cleanUp = cleanUp;
    }

    Pin add(TenantCatalog catalog, Overlay overlay) {
        Pin pin = new Pin(catalog, overlay);
        held.add(pin);
        return pin;
    }

    /** Returns whether a request in flight is reading a tenant's own skills. */
    boolean holds(Catalog own) {
        return !own.equals(Catalog.EMPTY)
                && Stream.of(held.toArray(new Pin[0]))
                        .anyMatch(pin -> pin.catalog.own().equals(own));
    }

    /** Has each request in flight run the clean-up again when it ends. */
    void cleanUpAtRelease() {
        Stream.of(held.toArray(new Pin[0])).forEach(pin -> pin.seenByCleanUp = true);
    }

    /** Returns the catalogs that a clean-up has to spare. */
    List<Catalog> catalogs() {
        List<Catalog> catalogs = new ArrayList<>();
        for (Pin pin : held.toArray(new Pin[0])) {
            pin.seenByCleanUp = true;
            catalogs.add(pin.catalog.shared());
            catalogs.add(pin.catalog.own());
            catalogs.addAll(pin.overlay.catalogs());
        }
        return catalogs;
    }

    /** One request's hold on a catalog. */
    final class Pin {

        final TenantCatalog catalog;
        volatile Overlay overlay;

        private volatile boolean seenByCleanUp;
        private volatile @Nullable Snapshot last;

        private Pin(TenantCatalog catalog, Overlay overlay) {
            this.overlay = overlay;
            this.catalog = catalog;
        }

        /** Returns the latest states over the pinned definitions. */
        Snapshot apply(Snapshot latest) {
            return latest.catalog().equals(catalog) ? latest : latest.with(catalog);
        }

        /**
         * Like {@link #apply}, with the overlay. While nothing changes the result is one object, so that its lists are compared at no cost.
         *
         * @param isStaged whether a version leaves at once when its stage ends
         */
        Snapshot overlaid(Snapshot latest, boolean isStaged) {
            Snapshot plain = apply(latest);
            Overlay now = isStaged && !plain.equals(latest) ? overlay.withoutEnded(latest.catalog()) : overlay;
            Snapshot known = last;
            if (known == null
                    || !plain.equals(known.plain())
                    || !now.equals(known.catalog().overlay())) {
                known = plain.with(now);
                last = known;
            }
            return known;
        }

        /** Releases the snapshot. If a clean-up skipped folders because this request used them, runs it again. */
        void release() {
            if (held.remove(this) && seenByCleanUp) {
                cleanUp.run();
            }
        }
    }
}
