package io.skillregistry.internal.registry;

import io.skillregistry.SkillView;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

/** What has been built on a registry, such as its agents. It keeps none of them alive. Safe for any number of threads. */
public final class Dependents {

    private final Set<Object> all = Collections.newSetFromMap(new WeakHashMap<>());

    /** Returns those of a view's registry. */
    public static Dependents of(SkillView view) {
        return TenantErasure.of(view).map(erasure -> erasure.dependents).orElseGet(Dependents::new);
    }

    public synchronized void add(Object dependent) {
        all.add(dependent);
    }

    public synchronized <T> List<T> all(Class<T> kind) {
        return all.stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
