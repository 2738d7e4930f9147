package io.skillregistry.internal.catalog;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.parse.Clues;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the skills of one folder have in common.
 *
 * @param plugin the name of their plugin, or {@code ""}
 * @param formerPlugin the name that earlier versions of this library gave that plugin
 */
record Origin(SkillScope scope, String plugin, String formerPlugin, LoadSettings settings) {

    /** Returns the name without its plugin's, which some authors repeat in it. */
    String shortName(String namespace, String name) {
        boolean repeats = !plugin.isEmpty()
                && namespace.equals(plugin)
                && name.startsWith(plugin + ":")
                && name.length() > plugin.length() + 1;
        return repeats ? name.substring(plugin.length() + 1) : name;
    }

    static String fullName(String namespace, String name) {
        return namespace.isEmpty() ? name : namespace + ":" + name;
    }

    /** Returns every full name that a damaged file may have had, given its clues and the best guess at its keys. */
    List<String> possibleNames(Clues clues, String namespace, String name) {
        Set<String> names = new LinkedHashSet<>();
        Stream.concat(
                        clues.namespaces().stream(),
                        namespace.isEmpty() ? Stream.of(plugin, formerPlugin) : Stream.of(namespace))
                .forEach(space -> Stream.concat(clues.names().stream(), Stream.of(name))
                        .forEach(each -> names.add(fullName(space, shortName(space, each)))));
        return List.copyOf(names);
    }
}
