package io.skillregistry.internal.parse;

import java.lang.ref.WeakReference;
import java.util.AbstractList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A list that is kept as the text that it came from, and parsed again once it has been collected. Many short values take 25
 * times the heap of their text, and with a soft reference they would fill the heap and keep the collector busy.
 */
final class LazyList<T> extends AbstractList<T> {
    private static final int MOST_VALUES_KEPT = 64;
    private final Supplier<List<T>> parse;
    private final int size;
    private volatile WeakReference<List<T>> parsed = new WeakReference<>(List.of());

    private LazyList(Supplier<List<T>> parse, int size) {
        this.parse = parse;
        this.size = size;
    }

    /** Returns an unmodifiable list that equals the given one, and holds on to its items only if they are few. */
    static <T> List<T> of(List<T> items, Supplier<List<T>> parse) {
        return values(items) <= MOST_VALUES_KEPT ? List.copyOf(items) : new LazyList<>(parse, items.size());
    }

    private static int values(Object value) {
        if (value instanceof Map.Entry<?, ?> entry) {
            return values(entry.getValue());
        }
        int count = 1;
        if (value instanceof Map<?, ?> map) {
            return values(map.values());
        }
        if (value instanceof Collection<?> items) {
            for (Object item : items) {
                count += values(item);
            }
        }
        return count;
    }

    @Override
    public T get(int index) {
        List<T> items = parsed.get();
        if (items == null || items.isEmpty()) {
            items = parse.get();
            parsed = new WeakReference<>(items);
        }
        return items.get(index);
    }

    @Override
    public int size() {
        return size;
    }
}
