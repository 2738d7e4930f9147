package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillView;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One of the application's tools, and the pattern of the skills that grant it. */
record TiedTool(String pattern, Tool tool) {

    static final String NOT_GRANTED = "This tool is not available now: no skill that provides it is loaded. Load the"
            + " skill that fits the task if one is listed, or go on without the tool.";

    /** Reads a pattern as {@code skills.defaults} does. A tenant's own skill never fits: it could take any name. */
    static boolean fits(String pattern, Skill skill) {
        return skill.scope() != SkillScope.TENANT && skill.isGrantedBy(pattern);
    }

    /** Fails if two different tools have one name, and warns of each pattern that grants less than it seems to. */
    static void check(List<TiedTool> all, SkillView skills) {
        Map<String, Tool> byName = new HashMap<>();
        Map<String, List<String>> namesByPattern = new LinkedHashMap<>();
        for (TiedTool tied : all) {
            String name = tied.tool().name();
            Tool first = byName.computeIfAbsent(name, key -> tied.tool());
            if (Set.of(Tool.SKILL, Tool.READ_FILE, Tool.SEARCH).contains(name) || !first.equals(tied.tool())) {
                throw new IllegalArgumentException("The tool " + name + " of skill " + tied.pattern()
                        + " has the name of a different tool. Rename it.");
            }
            namesByPattern
                    .computeIfAbsent(tied.pattern(), key -> new ArrayList<>())
                    .add(name);
        }
        Set<String> warnings = new LinkedHashSet<>();
        namesByPattern.forEach((pattern, names) -> {
            NamePattern parsed = new NamePattern(pattern);
            skills.list().stream()
                    .filter(skill -> parsed.matches(skill.fullName()) && !skill.isGrantedBy(pattern))
                    .forEach(skill -> skill.definition().whyNoGrants().ifPresent(warnings::add));
            if (skills.list().stream().noneMatch(skill -> fits(pattern, skill))) {
                warnings.add(
                        "The pattern " + Text.quote(pattern) + " matches no skill, so it does not grant its tools ("
                                + String.join(", ", names) + "). Use a skill's full name, with * for any text.");
            }
        });
        warnings.forEach(warning -> SkillAgent.LOG.log(System.Logger.Level.WARNING, warning));
    }
}
