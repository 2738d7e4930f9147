package io.skillregistry.spring.mcp;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/**
 * One page of a list. A cursor holds only the key of the last item that was sent, so it stays good after a reload and on
 * another replica, and an item that stays in the list is sent exactly once.
 */
record Page(String cursor) {

    private static final String PREFIX = "after:";
    private static final int MAX_ITEMS = 1000;
    private static final int FULL_BYTES = 1 << 20;

    /**
     * Returns the result of a list method.
     *
     * @param own the application's own items, which go on the first page
     * @param describe makes a source's item, or nothing to leave it out. It is asked only until the page is full.
     */
    <T> Map<String, Object> of(
            String field,
            List<?> own,
            Collection<T> sources,
            Function<T, String> key,
            Function<T, Optional<?>> describe) {
        if (!cursor.isEmpty() && !cursor.startsWith(PREFIX)) {
            throw McpSkills.invalid("The cursor is not one of this server's. List again without it.");
        }
        String after = cursor.isEmpty() ? "" : cursor.substring(PREFIX.length());
        List<T> rest = sources.stream()
                .filter(source -> key.apply(source).compareTo(after) > 0)
                .sorted(Comparator.comparing(key))
                .toList();
        List<Object> items = new ArrayList<>(cursor.isEmpty() ? own : List.of());
        int maxSize = items.size() + MAX_ITEMS;
        String last = after;
        long bytes = 0;
        for (T source : rest) {
            Object item = describe.apply(source).orElse(null);
            if (item == null) {
                continue;
            }
            if (items.size() == maxSize || bytes >= FULL_BYTES) {
                return Map.of(field, items, "nextCursor", PREFIX + last);
            }
            items.add(item);
            bytes += JsonMapper.shared().writeValueAsBytes(item).length;
            last = key.apply(source);
        }
        return Map.of(field, items);
    }
}
