package io.skillregistry.internal.registry;

import io.skillregistry.RegistryListener;
import io.skillregistry.StateChange;
import io.skillregistry.internal.catalog.Catalog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One thing that listeners are told. */
sealed interface Event {

    void tell(RegistryListener listener);

    /** Returns what the event is about. Two events with equal subjects can be merged. */
    Object subject();

    /** Returns one event that says the same as this and a later one together. */
    Event merge(Event later);

    record StateChanged(StateChange change) implements Event {

        @Override
        public void tell(RegistryListener listener) {
            listener.onStateChange(change);
        }

        @Override
        public Object subject() {
            return List.of(change.scope(), change.name());
        }

        @Override
        public Event merge(Event later) {
            return new StateChanged(ApiAccess.get().merge(change, ((StateChanged) later).change));
        }
    }

    record Reloaded(Catalog.Difference difference, @Nullable String tenant) implements Event {

        @Override
        public void tell(RegistryListener listener) {
            listener.onReload(ApiAccess.get().catalogChange(difference, tenant));
        }

        @Override
        public Object subject() {
            return Optional.ofNullable(tenant);
        }

        @Override
        public Event merge(Event later) {
            Catalog.Difference next = ((Reloaded) later).difference;
            Set<String> first = names(difference);
            Set<String> absentBefore = new HashSet<>(difference.added());
            next.added().stream().filter(name -> !first.contains(name)).forEach(absentBefore::add);
            Set<String> absentAfter = new HashSet<>(difference.removed());
            absentAfter.removeAll(names(next));
            absentAfter.addAll(next.removed());

            first.addAll(names(next));
            Catalog.Difference both = new Catalog.Difference(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            for (String name : first) {
                if (!absentAfter.contains(name)) {
                    (absentBefore.contains(name) ? both.added() : both.changed()).add(name);
                } else if (!absentBefore.contains(name)) {
                    both.removed().add(name);
                }
            }
            return new Reloaded(both, tenant);
        }

        private static Set<String> names(Catalog.Difference difference) {
            Set<String> names = new TreeSet<>(difference.added());
            names.addAll(difference.changed());
            names.addAll(difference.removed());
            return names;
        }
    }
}
