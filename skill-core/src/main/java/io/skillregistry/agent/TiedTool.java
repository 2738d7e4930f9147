package io.skillregistry.agent;

import static java.util.stream.Collectors.joining;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillView;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.util.List;
import java.util.Set;

/** One of the application's tools, and the pattern of the skills that grant it. */
record TiedTool(String pattern, Tool tool) {

    static final String NOT_GRANTED = "This tool is not available now: no skill that provides it is loaded. Load the"
            + " skill that fits the task if one is listed, or go on without the tool.";

    /** Reads a pattern as {@code skills.defaults} does. A tenant's own skill never fits: it could take any name. */
    static boolean fits(String pattern, Skill skill) {
        return skill.scope() != SkillScope.TENANT && skill.isGrantedBy(pattern);
    }

    static void check(List<TiedTool> all, SkillView skills) {
        for (TiedTool tied : all) {
            String name = tied.tool().name();
            if (Set.of(Tool.SKILL, Tool.READ_FILE, Tool.SEARCH).contains(name)
                    || all.stream()
                            .map(TiedTool::tool)
                            .anyMatch(other -> other.name().equals(name) && !other.equals(tied.tool()))) {
                throw new IllegalArgumentException("The tool " + name + " of skill " + tied.pattern()
                        + " has the name of a different tool. Rename it.");
            }
        }
        for (Skill skill : all.isEmpty() ? List.<Skill>of() : skills.list()) {
            if (all.stream()
                    .anyMatch(tied -> new NamePattern(tied.pattern()).matches(skill.fullName())
                            && !skill.isGrantedBy(tied.pattern()))) {
                SkillAgent.LOG.log(
                        System.Logger.Level.WARNING,
                        skill.definition().whyNoGrants().orElse(""));
            }
        }
        all.stream()
                .map(TiedTool::pattern)
                .distinct()
                .filter(pattern -> skills.list().stream().noneMatch(skill -> fits(pattern, skill)))
                .forEach(pattern -> SkillAgent.LOG.log(
                        System.Logger.Level.WARNING,
                        "The pattern " + Text.quote(pattern) + " matches no skill, so it does not grant its tools ("
                                + all.stream()
                                        .filter(tied -> tied.pattern().equals(pattern))
                                        .map(tied -> tied.tool().name())
                                        .collect(joining(", "))
                                + "). Use a skill's full name, with * for any text."));
    }
}
