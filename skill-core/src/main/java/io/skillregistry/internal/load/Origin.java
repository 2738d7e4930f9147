package io.skillregistry.internal.load;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.parse.Clues;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the skills of one {@link Part} have in common. Each later load of that part keeps the same object. */
final class Origin {

    final SkillScope scope;

    /** The name of their plugin, or {@code ""}. */
    final String plugin;

    final LoadSettings settings;

    final Root root;

    /** What its root said of itself when this was made. */
    final SkillSource.Trust trust;

    /** The tenant whose own skills they are, or {@code ""}. */
    final String tenant;

    Origin(Root root, @Nullable String tenant, SkillScope scope, String plugin, LoadSettings settings) {
        this.trust = root.trust();
        this.root = root;
        this.tenant = tenant == null ? "" : tenant;
        this.scope = scope;
        this.plugin = plugin;
        this.settings = settings;
    }

    /** Returns the name without its plugin's, which some authors repeat in it. */
    static String shortName(String plugin, String namespace, String name) {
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
        return Stream.concat(clues.namespaces().stream(), Stream.of(namespace.isEmpty() ? plugin : namespace))
                .flatMap(space -> Stream.concat(clues.names().stream(), Stream.of(name))
                        .map(each -> fullName(space, shortName(plugin, space, each))))
                .distinct()
                .toList();
    }
}
