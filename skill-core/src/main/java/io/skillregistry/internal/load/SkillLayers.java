package io.skillregistry.internal.load;

import io.skillregistry.SkillState;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives one skill the layers that hold for it: off follows it through a change of name, and a name that it took earns it nothing. */
public final class SkillLayers {
    private SkillLayers() {}

    /**
     * Returns the layers with all that is set for the skill under its full name.
     *
     * @param skills gives the skill that has a full name now
     */
    public static Layers of(
            Definition skill, Layers stored, Catalog shared, Function<String, @Nullable Definition> skills) {
        String name = skill.fullName();
        if (shared.switches().turnsOff(skill)
                || (shared.switches().isSet()
                        && candidates(skill, stored, skills).anyMatch(shared.switches()::turnsOff))) {
            return stored.off(name);
        }
        Layers layers = withheld(skill, stored.defaults()) ? stored.withoutGrants() : stored;
        List<String> earlier = earlierNames(skill, stored, skills);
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

    /** Returns the names that it may have had and that are off. */
    public static List<String> earlierNames(
            Definition skill, Layers layers, Function<String, @Nullable Definition> skills) {
        boolean nothingIsOff = layers.offSwitches().isEmpty()
                && (layers.defaults().rules().isEmpty()
                        || (skill.parsed().earlierNames.isEmpty()
                                && skill.name().equals(skill.folder().name())));
        return nothingIsOff
                ? List.of()
                : candidates(skill, layers, skills)
                        .filter(other -> layers.state(other, true) == SkillState.DISABLE)
                        .toList();
    }

    /** Returns the names that it may have had. */
    private static Stream<String> candidates(
            Definition skill, Layers layers, Function<String, @Nullable Definition> skills) {
        String name = skill.fullName();
        String folder = folderName(skill);
        List<String> names = new ArrayList<>(skill.parsed().earlierNames);
        names.addAll(layers.offSwitches().under(name));
        names.addAll(layers.offSwitches().under(folder));
        Node group = skill.folder().node().parent();
        // In git/commit and svn/commit the folder above explains the namespace, which is then no sign of a change.
        boolean isGrouped =
                group != null && group.name().equalsIgnoreCase(skill.header().namespace());
        layers.offSwitches().markedIn(bareName(skill)).stream()
                .filter(other -> !isGrouped || other.startsWith(skill.namespace() + ":"))
                .forEach(names::add);
        Defaults.Rule rule = layers.defaults().match(folder);
        // A pattern with * may match a folder's name by chance.
        if (rule != null && !rule.pattern().contains("*")) {
            names.add(folder);
        }
        if (group != null && skill.namespace().isEmpty()) {
            // It may have lost a namespace that the folder above it is named after.
            names.addAll(layers.offSwitches().under(group.name() + ":" + name));
        }
        return names.stream()
                .filter(other -> !other.equals(name) && mayHaveHad(skill, other, skills.apply(other)))
                .distinct();
    }

    /** Returns the full name that it would have without its {@code name} line. */
    public static String folderName(Definition skill) {
        return Origin.fullName(skill.namespace(), Text.oneLine(skill.folder().name()));
    }

    /** Returns the full name that its folders alone would give it, if its frontmatter and its plugin's manifest named nothing. */
    private static String bareName(Definition skill) {
        Node plugin = skill.folder().tree().plugin();
        String namespace = plugin == null || Installed.isVersion(plugin) ? skill.parsed().origin.plugin : plugin.name();
        return plugin == null && skill.header().namespace().isEmpty()
                ? folderName(skill)
                : Text.oneLine(Origin.fullName(namespace, skill.folder().name()));
    }

    /** Returns the {@link OffSwitches#mark folder mark} that it needs while this name of it is off, if any. */
    public static Optional<String> mark(String name, Definition skill) {
        String folder = bareName(skill);
        return OffSwitches.key(folder).equals(OffSwitches.key(name))
                ? Optional.empty()
                : Optional.of(OffSwitches.mark(name, folder));
    }

    /** A name that another skill has now counts only if this one may have overridden that, and its own is gone or much the same. */
    private static boolean mayHaveHad(Definition skill, String name, @Nullable Definition holder) {
        return holder == null
                || (!holder.parsed().origin.equals(skill.parsed().origin)
                        && holder.scope().compareTo(skill.scope()) <= 0
                        && ((skill.header().name().isEmpty()
                                        && holder.namespace().equalsIgnoreCase(skill.namespace()))
                                || OffSwitches.key(name).equals(OffSwitches.key(skill.fullName()))));
    }
}
