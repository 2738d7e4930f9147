package io.skillregistry.internal.state;

import io.skillregistry.SkillState;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One scope's states: sorted, unmodifiable, and in two arrays, so that a write copies them in microseconds and ten
 * thousand tenants cost little. The hash index that readers need is made on first use.
 */
public final class Frozen extends AbstractMap<String, SkillState> {

    public static final Frozen EMPTY = new Frozen(new String[0], new SkillState[0], null);

    /** Up to this many names, a binary search is as quick as a hash. */
    private static final int SMALL = 16;

    private final String[] names;
    private final SkillState[] states;
    private volatile @Nullable Map<String, Integer> index;

    private Frozen(String[] names, SkillState[] states, @Nullable Map<String, Integer> index) {
        this.names = names;
        this.states = states;
        this.index = index;
    }

    public static Frozen of(Map<String, SkillState> map) {
        if (map instanceof Frozen frozen) {
            return frozen;
        }
        Map<String, SkillState> sorted = new TreeMap<>(map);
        return new Frozen(
                sorted.keySet().toArray(new String[0]), sorted.values().toArray(new SkillState[0]), null);
    }

    /** Returns these states with one set, or cleared if it is null. */
    public Frozen with(String name, @Nullable SkillState state) {
        int at = position(name);
        if ((at < 0 ? null : states[at]) == state) {
            return this;
        }
        if (state == null) {
            return new Frozen(without(names, at), without(states, at), null);
        }
        if (at < 0) {
            return new Frozen(inserted(names, -at - 1, name), inserted(states, -at - 1, state), null);
        }
        SkillState[] changed = states.clone();
        changed[at] = state;
        return new Frozen(names, changed, index);
    }

    private static <T> T[] without(T[] items, int at) {
        T[] shorter = Arrays.copyOf(items, items.length - 1);
        System.arraycopy(items, at + 1, shorter, at, shorter.length - at);
        return shorter;
    }

    private static <T> T[] inserted(T[] items, int at, T item) {
        T[] longer = Arrays.copyOf(items, items.length + 1);
        System.arraycopy(items, at, longer, at + 1, items.length - at);
        longer[at] = item;
        return longer;
    }

    boolean hasSame(Frozen other) {
        return Arrays.equals(states, other.states) && Arrays.equals(names, other.names);
    }

    /** Returns a name's place in sorted order; below zero if it is absent. */
    int position(String name) {
        return Arrays.binarySearch(names, name);
    }

    /** Looks one name up without making the index, for writers. */
    public @Nullable SkillState find(String name) {
        int at = position(name);
        return at < 0 ? null : states[at];
    }

    @Override
    public @Nullable SkillState get(@Nullable Object key) {
        if (!(key instanceof String name)) {
            return null;
        }
        if (names.length <= SMALL) {
            return find(name);
        }
        Map<String, Integer> positions = index;
        if (positions == null) {
            positions = new HashMap<>(names.length * 2);
            for (int i = 0; i < names.length; i++) {
                positions.put(names[i], i);
            }
            index = positions;
        }
        Integer at = positions.get(name);
        return at == null ? null : states[at];
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
        return get(key) != null;
    }

    @Override
    public int size() {
        return names.length;
    }

    @Override
    public Set<Map.Entry<String, SkillState>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Map.Entry<String, SkillState>> iterator() {
                return IntStream.range(0, names.length)
                        .mapToObj(i -> Map.entry(names[i], states[i]))
                        .iterator();
            }

            @Override
            public int size() {
                return names.length;
            }
        };
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super SkillState> action) {
        for (int i = 0; i < names.length; i++) {
            action.accept(names[i], states[i]);
        }
    }
}
