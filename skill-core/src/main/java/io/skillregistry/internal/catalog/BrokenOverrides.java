package io.skillregistry.internal.catalog;

import io.skillregistry.internal.scan.SkillFolder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The names that broken files may have. Such a file may have overridden another skill in order to keep it from the
 * model, so the skill that it uncovers is kept from the model until the file is mended.
 */
final class BrokenOverrides {

    private final Set<String> names = new HashSet<>();
    private final Set<String> plugins = new HashSet<>();
    private final Set<Definition> uncovered = new HashSet<>();

    /** Takes in the next part, in the order of precedence. */
    void add(Part part) {
        plugins.addAll(part.lostPlugins());
        Map<String, SkillFolder> twins = new HashMap<>();
        for (LoadResult file : part.skills()) {
            for (String name : file.lostNames()) {
                twins.merge(name, file.folder(), (a, b) -> Twins.compare(name, a, b) < 0 ? a : b);
            }
        }
        boolean none = twins.isEmpty() && names.isEmpty() && plugins.isEmpty();
        for (LoadResult file : none ? List.<LoadResult>of() : part.skills()) {
            Definition skill = file.definition();
            if (skill != null) {
                SkillFolder twin = twins.get(skill.fullName());
                if (mayOverride(skill) || (twin != null && Twins.compare(skill.fullName(), twin, skill.folder()) < 0)) {
                    uncovered.add(skill);
                }
            }
        }
        names.addAll(twins.keySet());
    }

    /** Returns whether one of the broken files may have had the name of a skill that ranks below them all. */
    boolean mayOverride(Definition lower) {
        return names.contains(lower.fullName()) || plugins.contains(lower.namespace());
    }

    /** Returns whether a skill of these parts ranks below a broken file that may have had its name. */
    boolean uncovers(Definition skill) {
        return !uncovered.isEmpty() && uncovered.contains(skill);
    }

    boolean isEmpty() {
        return names.isEmpty() && plugins.isEmpty();
    }
}
