package io.skillregistry.internal.parse;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What is kept of a SKILL.md: its frontmatter, read by the rules for each key.
 *
 * @param name as typed; empty if the folder has to give it
 * @param arguments the declared argument names
 * @param entries every key with its value, in file order. Every skill keeps these, and a list is half the size of a map.
 */
public record Header(
        String name,
        int nameLine,
        String namespace,
        String description,
        String whenToUse,
        String argumentHint,
        List<String> allowedTools,
        List<String> arguments,
        boolean modelInvocable,
        boolean userInvocable,
        List<Map.Entry<String, Object>> entries,
        List<Note> notes) {

    public Map<String, Object> frontmatter() {
        Map<String, Object> map = new LinkedHashMap<>();
        entries.forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return Collections.unmodifiableMap(map);
    }
}
