package io.skillregistry.internal.parse;

import java.util.List;
import java.util.Map;

/**
 * What is kept of a SKILL.md: its frontmatter, read by the rules for each key.
 *
 * @param name as typed; empty if the folder has to give it
 * @param arguments the declared argument names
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
        Map<String, Object> frontmatter,
        List<Note> notes) {}
