package io.skillregistry.spring.actuate;

import io.skillregistry.Explanation;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.Choices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON of the endpoint and of health, as plain maps, which any of Boot's mappers writes alike. */
final class Descriptions {

    private Descriptions() {}

    static Map<String, Object> listing(List<Skill> skills, List<Problem> problems) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("skills", skills.stream().map(Descriptions::skill).toList());
        json.put("problems", problems.stream().map(Descriptions::problem).toList());
        return json;
    }

    static Map<String, Object> explanation(Explanation why) {
        Map<String, String> layers = new LinkedHashMap<>();
        why.layers().forEach((layer, state) -> layers.put(layer, Choices.word(state)));
        Map<String, Object> json = skill(why.skill());
        json.put("version", why.skill().version());
        try {
            json.put("digest", why.skill().digest());
        } catch (SkillException e) {
            json.put("digest", "");
            json.put("unreadable", String.valueOf(e.getMessage()));
        }
        json.put("decidedBy", why.decidedBy());
        json.put("layers", layers);
        json.put("pattern", why.pattern());
        json.put(
                "overrides", why.overridden().stream().map(Descriptions::origin).toList());
        return json;
    }

    static Map<String, Object> summary(Registry registry) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("skills", registry.count());
        for (SkillState state : SkillState.values()) {
            json.put(Choices.word(state), count(registry, state));
        }
        json.put("errors", count(registry, Problem.Severity.ERROR));
        json.put("warnings", count(registry, Problem.Severity.WARNING));
        RegistryStatus status = registry.status();
        json.put("lastReload", status.lastReload().toString());
        json.put("lastGoodScan", status.lastGoodScan().toString());
        json.put("lastGoodPoll", status.lastGoodPoll().toString());
        putSources(status, json);
        return json;
    }

    /** Adds each git source's commit, last fetch and last failure, and the like for other sources that update. */
    static void putSources(RegistryStatus status, Map<String, Object> json) {
        if (!status.sources().isEmpty()) {
            json.put("sources", status.sources());
        }
    }

    static long count(SkillView view, SkillState state) {
        return view.list().stream().filter(skill -> skill.state() == state).count();
    }

    static long count(SkillView view, Problem.Severity severity) {
        return view.problems().stream()
                .filter(problem -> problem.severity() == severity)
                .count();
    }

    private static Map<String, Object> skill(Skill skill) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", skill.fullName());
        json.put("command", skill.commandName());
        json.put("description", skill.description());
        json.put("state", Choices.word(skill.state()));
        json.putAll(origin(skill));
        return json;
    }

    private static Map<String, Object> origin(Skill skill) {
        return Map.of(
                "scope",
                Choices.word(skill.scope()),
                "location",
                skill.location().toString());
    }

    private static Map<String, Object> problem(Problem problem) {
        return Map.of(
                "severity",
                Choices.word(problem.severity()),
                "location",
                problem.location().toString(),
                "line",
                problem.line(),
                "message",
                problem.message());
    }
}
