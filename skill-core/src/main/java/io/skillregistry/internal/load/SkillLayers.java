package io.skillregistry.internal.load;

import io.skillregistry.SkillState;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives one skill the layers that hold for it: off follows it through a change of name, and a name that it took earns it nothing. */
public final class SkillLayers {
    private SkillLayers() {}

    /**
     * Returns the layers with all that is set for the skill under its full name.
     *
     * @param isTaken whether a skill has a full name now
     */
    public static Layers of(Definition skill, Layers stored, Catalog shared, Predicate<String> isTaken) {
        String name = skill.fullName();
        if (shared.switches().turnsOff(skill)) {
            return stored.off(name);
        }
        Layers layers = withheld(skill, stored.defaults()) ? stored.withoutGrants() : stored;
        List<String> earlier = earlierNames(skill, stored, isTaken);
        return shared.formerNames()
                .translate(name, layers)
                .loweredBy(
                        name,
                        earlier.isEmpty()
                                ? skill.doubtfulNames()
                                : Stream.concat(earlier.stream(), skill.doubtfulNames().stream())
                                        .toList());
    }

    /** Returns whether a pattern would make it active, but for where it comes from. */
    public static boolean withheld(Definition skill, Defaults defaults) {
        Defaults.Rule rule = skill.parsed().trusted ? null : defaults.match(skill.fullName());
        return rule != null && rule.state() == SkillState.ACTIVE && !skill.isGrantedBy(rule.names());
    }

    /** Returns the names that are off and that it may have had. One that another skill has now counts only if its own is gone or much the same. */
    public static List<String> earlierNames(Definition skill, Layers layers, Predicate<String> isTaken) {
        OffSwitches off = layers.offSwitches();
        if (off.isEmpty()
                && skill.parsed().earlierNames.isEmpty()
                && layers.defaults().rules().isEmpty()) {
            return List.of();
        }
        String name = skill.fullName();
        String folder = folderName(skill);
        Set<String> names = new LinkedHashSet<>(skill.parsed().earlierNames);
        names.addAll(off.under(name));
        names.addAll(off.under(folder));
        names.add(folder);
        names.removeIf(other -> other.equals(name)
                || layers.state(other, true) != SkillState.DISABLE
                || (isTaken.test(other)
                        && !skill.header().name().isEmpty()
                        && !OffSwitches.key(other).equals(OffSwitches.key(name))));
        return List.copyOf(names);
    }

    /** Returns the full name that it would have without its {@code name} line. */
    static String folderName(Definition skill) {
        return Origin.fullName(skill.namespace(), Text.oneLine(skill.folder().name()));
    }

    /** Returns the {@link OffSwitches#mark folder mark} that it needs while this name of it is off, if any. */
    public static Optional<String> mark(String name, Definition skill) {
        String folder = folderName(skill);
        return OffSwitches.key(folder).equals(OffSwitches.key(name))
                ? Optional.empty()
                : Optional.of(OffSwitches.mark(name, folder));
    }
}
