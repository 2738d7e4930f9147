package io.skillregistry.internal.registry;

import io.skillregistry.CatalogChange;
import io.skillregistry.RegistryListener;
import io.skillregistry.StateChange;
import io.skillregistry.StateChangeObserver;
import io.skillregistry.internal.runtime.EventQueue;
import io.skillregistry.internal.runtime.Listeners;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The listeners of a registry, and the events that tell them of changes to states and skills. */
final class RegistryEvents {

    final Listeners<RegistryListener> listeners = new Listeners<>();
    volatile @Nullable StateChangeObserver observer;

    RegistryEvents() {
        listeners.add(change -> Optional.ofNullable(observer).ifPresent(slot -> slot.onStateChange(change)));
    }

    EventQueue.Event of(StateChange change) {
        return new StateChanged(this, change);
    }

    EventQueue.Event of(CatalogChange change) {
        return new Reloaded(this, change);
    }

    private record StateChanged(RegistryEvents to, StateChange change) implements EventQueue.Event {
        @Override
        public void deliver() {
            to.listeners.tell(listener -> listener.onStateChange(change));
        }

        @Override
        public Object subject() {
            return List.of(change.scope(), change.name());
        }

        @Override
        public EventQueue.Event merge(EventQueue.Event later) {
            StateChange last = ((StateChanged) later).change;
            return new StateChanged(
                    to,
                    new StateChange(
                            last.name(),
                            change.previous(),
                            last.current(),
                            last.scope(),
                            last.actor(),
                            last.time(),
                            last.remote()));
        }
    }

    private record Reloaded(RegistryEvents to, CatalogChange change) implements EventQueue.Event {
        @Override
        public void deliver() {
            to.listeners.tell(listener -> listener.onReload(change));
        }

        @Override
        public Object subject() {
            return change.tenant();
        }

        @Override
        public EventQueue.Event merge(EventQueue.Event later) {
            CatalogChange next = ((Reloaded) later).change;
            Map<String, Boolean> existed = new TreeMap<>();
            Map<String, Boolean> exists = new HashMap<>();
            for (CatalogChange each : List.of(change, next)) {
                each.added().forEach(name -> existed.putIfAbsent(name, false));
                Stream.concat(each.changed().stream(), each.removed().stream())
                        .forEach(name -> existed.putIfAbsent(name, true));
                Stream.concat(each.added().stream(), each.changed().stream()).forEach(name -> exists.put(name, true));
                each.removed().forEach(name -> exists.put(name, false));
            }
            BiFunction<Boolean, Boolean, List<String>> names = (before, after) -> existed.keySet().stream()
                    .filter(name -> before.equals(existed.get(name)) && after.equals(exists.get(name)))
                    .toList();
            return new Reloaded(
                    to,
                    new CatalogChange(
                            names.apply(false, true),
                            names.apply(true, true),
                            names.apply(true, false),
                            change.tenant()));
        }
    }
}
