package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.state.Layers;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Migrates the states that are stored under the names that version 0.1.0 gave some plugins' skills. It took a plugin's
 * name only from {@code .claude-plugin/plugin.json} or the folder, and kept a prefix that the skill's own name repeats.
 *
 * <p>An entry is translated in memory when its skill loads, so this works on a read-only file. The next write of that
 * skill's state replaces it in the store. Nothing else knows a former name: no pattern, look-up or grant goes by one.
 */
public final class FormerNames {

    /** The former names by present name, and the reverse, where no skill has the former name now. */
    private final Map<String, String> former = new HashMap<>();

    private final Map<String, String> present = new HashMap<>();

    /** The former names that are now another skill's. An entry under one may be meant for either, so it can only lower. */
    private final Map<String, String> taken = new HashMap<>();

    FormerNames(List<Part> parts, Function<String, @Nullable Definition> winners) {
        for (Part part : parts) {
            part.renamed().forEach((name, old) -> {
                if (requireNonNull(winners.apply(name)).parsed().origin.equals(part.origin())) {
                    boolean free = winners.apply(old) == null && present.putIfAbsent(old, name) == null;
                    (free ? former : taken).put(name, old);
                }
            });
        }
    }

    /** Returns the former names of a plugin's skills by their present ones, where they differ. */
    static Map<String, String> of(Plugin plugin, Tree tree, List<LoadResult> skills) throws IOException {
        String oldPlugin = nameOf(plugin, requireNonNull(tree.plugin()));
        Map<String, String> names = new HashMap<>();
        for (LoadResult file : skills) {
            ParsedSkill skill = file.skill();
            if (skill != null) {
                String typed = skill.header.name().isEmpty()
                        ? Text.oneLine(file.folder(tree).name())
                        : skill.header.name();
                String old = Origin.fullName(skill.header.namespace().isEmpty() ? oldPlugin : skill.namespace, typed);
                if (!old.equals(skill.fullName)) {
                    names.put(skill.fullName, old);
                }
            }
        }
        return names;
    }

    private static String nameOf(Plugin plugin, Node folder) throws IOException {
        if (!plugin.root().equals(folder.parent()) && (folder.equals(plugin.root()) || Installed.isVersion(folder))) {
            return plugin.name();
        }
        Node manifest = PluginFormat.CLAUDE_CODE.manifestIn(folder);
        try {
            String declared = manifest.isPresent()
                    ? JsonFile.string(JsonFile.read(manifest).json(), "name")
                    : "";
            return declared.isEmpty() ? Text.oneLine(folder.name()) : declared;
        } catch (JsonFile.Damaged e) {
            // Under a guessed name, the plugin's disabled skills would come back on.
            throw new IOException(
                    e.problem(Problem.Severity.ERROR, "its skills' stored states are not known")
                            .toString(),
                    e);
        }
    }

    /** Returns the name of the skill that an entry is for. */
    public String presentName(String stored) {
        return present.getOrDefault(stored, stored);
    }

    /** Returns the names of all the entries that decide a skill's state together with this one. */
    public List<String> entriesWith(String stored) {
        String name = presentName(stored);
        return former.containsKey(name) ? List.of(name, former.get(name)) : List.of(name);
    }

    /** Returns one store's entries under present names. Of two for one skill, the lower counts. */
    public SortedMap<String, SkillState> translate(Map<String, SkillState> stored) {
        SortedMap<String, SkillState> states = new TreeMap<>();
        stored.forEach((name, state) ->
                states.merge(presentName(name), state, BinaryOperator.minBy(Comparator.naturalOrder())));
        states.keySet().removeIf(OffSwitches::isMark);
        return states;
    }

    /** Returns layers that have one skill's entries under its present name. */
    public Layers translate(String name, Layers layers) {
        if (taken.containsKey(name)) {
            return layers.loweredBy(name, List.of(taken.get(name)));
        }
        return former.containsKey(name) ? layers.merged(name, entriesWith(name)) : layers;
    }

    /** Refuses a pattern that held a skill back or protected it only under its former name, and now would not. */
    public void check(Defaults defaults, LoadSettings settings, Catalog catalog) {
        new TreeMap<>(former).forEach((name, old) -> {
            Defaults.Rule rule = defaults.match(old);
            if (rule != null && rule.state().compareTo(defaults.stateOf(name)) < 0) {
                throw renamed("skills.defaults." + Layers.word(rule.state()), rule.pattern(), name);
            }
            for (NamePattern pattern : settings.protectedNames()) {
                Predicate<String> matches = each -> pattern.matches(each.toLowerCase(Locale.ROOT));
                if (matches.test(old)
                        && !settings.isProtected(name)
                        && catalog.all().stream().map(Definition::fullName).noneMatch(matches)) {
                    throw renamed("skills.tenants.protected", pattern.pattern(), name);
                }
            }
        });
    }

    private static IllegalArgumentException renamed(String property, String pattern, String name) {
        return new IllegalArgumentException(
                "The pattern " + Text.quote(pattern) + " in " + property + " matches the skill " + Text.quote(name)
                        + " only by a name that it no longer has. Write " + Text.quote(name) + " there.");
    }
}
