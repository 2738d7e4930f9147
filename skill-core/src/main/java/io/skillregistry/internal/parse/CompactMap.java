package io.skillregistry.internal.parse;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An unmodifiable, ordered map in one array: every skill keeps its frontmatter, and few are ever asked for it. */
final class CompactMap extends AbstractMap<String, Object> {

    private final Object[] pairs;

    CompactMap(Map<String, Object> entries) {
        pairs = new Object[2 * entries.size()];
        int at = 0;
        for (Map.Entry<String, Object> entry : entries.entrySet()) {
            // The same few keys stand in thousands of skills.
            pairs[at++] = entry.getKey().intern();
            pairs[at++] = entry.getValue();
        }
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
        Set<Map.Entry<String, Object>> entries = new LinkedHashSet<>();
        for (int at = 0; at < pairs.length; at += 2) {
            entries.add(Map.entry((String) pairs[at], pairs[at + 1]));
        }
        return Collections.unmodifiableSet(entries);
    }

    @Override
    public @Nullable Object get(@Nullable Object key) {
        for (int at = 0; at < pairs.length; at += 2) {
            if (pairs[at].equals(key)) {
                return pairs[at + 1];
            }
        }
        return null;
    }

    @Override
    public int size() {
        return pairs.length / 2;
    }
}
