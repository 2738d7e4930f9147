package io.skillregistry.internal.registry;

import io.skillregistry.internal.catalog.Catalog;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** The catalogs that requests in flight are reading. A pin that nobody releases is forgotten when it is collected. */
final class Pins {

    private final Set<Pin> held = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    Pin add(TenantCatalog catalog) {
        Pin pin = new Pin(catalog);
        held.add(pin);
        return pin;
    }

    List<Catalog> catalogs() {
        return Stream.of(held.toArray(new Pin[0]))
                .flatMap(pin -> Stream.of(pin.catalog.shared(), pin.catalog.own()))
                .toList();
    }

    /** One request's hold on a catalog. */
    final class Pin {

        private final TenantCatalog catalog;

        private Pin(TenantCatalog catalog) {
            this.catalog = catalog;
        }

        /** Returns the latest states over the pinned definitions. */
        Snapshot apply(Snapshot latest) {
            return latest.catalog().equals(catalog) ? latest : latest.with(catalog);
        }

        void release() {
            held.remove(this);
        }
    }
}
