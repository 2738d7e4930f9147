package io.skillregistry.internal.parse;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a SKILL.md: its frontmatter, read by the rules for each key.
 *
 * @param name as typed; empty if the folder has to give it
 * @param arguments the declared argument names
 * @param entries every key with its value, in file order. Every skill keeps these, and a list is half the size of a map.
 * @param clues what else the file may have meant, if it is damaged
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
        List<Note> notes,
        Clues clues) {

    /** Returns it as if it had {@code disable-model-invocation}, with a note on why if that is a guess. */
    Header keptFromModel(@Nullable Note why) {
        List<Note> all = Stream.concat(notes.stream(), Stream.ofNullable(why)).toList();
        return new Header(
                name,
                nameLine,
                namespace,
                description,
                whenToUse,
                argumentHint,
                allowedTools,
                arguments,
                false,
                userInvocable,
                entries,
                all,
                clues);
    }

    public Map<String, Object> frontmatter() {
        Map<String, Object> map = new LinkedHashMap<>();
        entries.forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return Collections.unmodifiableMap(map);
    }
}
