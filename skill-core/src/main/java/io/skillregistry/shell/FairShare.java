package io.skillregistry.shell;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Decides which working folders or pods make room. A tenant within an equal share of the whole never loses one. */
final class FairShare {

    private FairShare() {}

    /**
     * Returns what has to go for the rest to fit: each time, the oldest of the tenant that holds most.
     *
     * @param items with the least recently used first
     */
    static <T> List<T> evictions(
            List<T> items, long capacity, Function<T, ?> tenant, ToLongFunction<T> size, Predicate<T> isIdle) {
        Map<Object, Long> held = new HashMap<>();
        items.forEach(item -> held.merge(tenant.apply(item), size.applyAsLong(item), Long::sum));
        long total = held.values().stream().mapToLong(Long::longValue).sum();
        List<T> evicted = new ArrayList<>();
        List<T> idle =
                new ArrayList<>(total > capacity ? items.stream().filter(isIdle).toList() : List.of());
        ToLongFunction<T> ownersTotal = item -> held.getOrDefault(tenant.apply(item), 0L);
        while (total > capacity && !idle.isEmpty()) {
            T next = idle.stream().max(Comparator.comparingLong(ownersTotal)).orElseThrow();
            if (ownersTotal.applyAsLong(next) <= capacity / held.size()) {
                break;
            }
            idle.remove(next);
            evicted.add(next);
            total -= size.applyAsLong(next);
            held.merge(tenant.apply(next), -size.applyAsLong(next), Long::sum);
        }
        return evicted;
    }
}
