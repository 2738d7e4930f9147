package io.skillregistry.internal.load;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Searches, compares and edits long sorted lists that share most of their objects, at the cost of a copy and not of a sort. */
public final class SortedLists {

    /** Up to this many edits are quicker one by one than by sorting. */
    private static final int FEW = 64;

    private SortedLists() {}

    /** Searches a list by its items' keys, with the result of {@link Collections#binarySearch}. Of equal keys it finds the first. */
    public static <T> int indexOf(List<T> sorted, Function<T, String> key, String wanted) {
        int low = 0;
        for (int high = sorted.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (key.apply(sorted.get(middle)).compareTo(wanted) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < sorted.size() && key.apply(sorted.get(low)).equals(wanted) ? low : -low - 1;
    }

    /** Hands over the objects that are in only one of two lists. */
    @SuppressWarnings("ReferenceEquality") // What did not change is the same object.
    static <T> void compare(
            List<T> before, List<T> after, Comparator<T> order, Consumer<T> removed, Consumer<T> added) {
        for (int old = 0, next = 0; before != after && (old < before.size() || next < after.size()); ) {
            if (old < before.size() && next < after.size() && before.get(old) == after.get(next)) {
                old++;
                next++;
            } else if (next == after.size()
                    || (old < before.size() && order.compare(before.get(old), after.get(next)) <= 0)) {
                removed.accept(before.get(old++));
            } else {
                added.accept(after.get(next++));
            }
        }
    }

    /** Returns a copy without some of its objects and with others. */
    @SuppressWarnings("ReferenceEquality") // The very objects are removed.
    static <T> List<T> edit(List<T> list, List<T> removed, List<T> added, Comparator<T> order) {
        List<T> copy = new ArrayList<>(list.size() + added.size());
        copy.addAll(list);
        if (removed.size() + added.size() > FEW) {
            Set<T> gone = Collections.newSetFromMap(new IdentityHashMap<>());
            gone.addAll(removed);
            copy.removeIf(gone::contains);
            copy.addAll(added);
            copy.sort(order);
            return copy;
        }
        for (T each : removed) {
            int at = 0;
            while (copy.get(at) != each) {
                at++;
            }
            copy.remove(at);
        }

        for (T each : added) {
            int at = Collections.binarySearch(copy, each, order);
            copy.add(at < 0 ? -at - 1 : at, each);
        }
        return copy;
    }
}
