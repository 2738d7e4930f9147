package io.skillregistry.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Subscription;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Listeners of one kind. What one of them throws is logged, and the others are still told. */
public final class Listeners<L> {

    private final List<AtomicReference<L>> all = new CopyOnWriteArrayList<>();

    /** A listener that is added twice is removed once by each subscription. */
    public Subscription add(L listener) {
        AtomicReference<L> registration = new AtomicReference<>(requireNonNull(listener));
        all.add(registration);
        return () -> all.remove(registration);
    }

    public void tell(Consumer<L> call) {
        for (AtomicReference<L> registration : all) {
            try {
                call.accept(requireNonNull(registration.get()));
            } catch (Throwable e) {
                RegistryLog.failure("A skill listener", "failed; the change stands", e);
            }
        }
    }
}
