package io.skillregistry.internal.load;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names and namespaces of the skills in the application's own jar and project folders, as the last load found them.
 * A skill from elsewhere earns nothing by taking one. Safe for any number of threads.
 */
public final class OwnNames {
    private List<Part> parts = List.of();

    /** The command names, and each namespace with its colon. They are worked out when another skill first asks. */
    private @Nullable Set<String> names;

    synchronized void set(List<Part> own) {
        parts = own;
        names = null;
    }

    /** Says what a full name takes from the application, if anything. */
    synchronized Optional<String> claim(String fullName) {
        if (names == null) {
            names = new HashSet<>();
            for (Part part : parts) {
                for (LoadResult file : part.skills()) {
                    for (String name : file.skill() == null ? file.lostNames() : List.of(file.fullName())) {
                        String command = Definition.commandName(name);
                        names.add(command);
                        names.add(namespace(command));
                    }
                }
            }
            names.remove("");
        }
        String command = Definition.commandName(fullName);
        return names.contains(command)
                ? Optional.of("that is the name of one of the application's own skills")
                : names.contains(namespace(command))
                        ? Optional.of("its namespace is the application's own")
                        : Optional.empty();
    }

    private static String namespace(String name) {
        return name.substring(0, name.indexOf(':') + 1);
    }
}
