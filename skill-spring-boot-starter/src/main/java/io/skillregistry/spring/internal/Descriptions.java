package io.skillregistry.spring.internal;

import io.skillregistry.Explanation;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;

/** The JSON of the Actuator and the console, as plain maps, which any of Boot's mappers writes alike. */
public final class Descriptions {

    private Descriptions() {}

    public static Map<String, Object> skill(Skill skill) {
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

    /** Adds the states that the stores and the configuration give the skill, highest first. It reads no file. */
    public static Map<String, Object> row(Explanation why) {
        Map<String, String> layers = new LinkedHashMap<>();
        why.layers().forEach((layer, state) -> layers.put(layer, Choices.word(state)));
        Map<String, Object> json = skill(why.skill());
        json.put("hint", why.skill().argumentHint());
        json.put("userInvocable", why.skill().userInvocable());
        json.put("version", why.skill().version());
        json.put("decidedBy", why.decidedBy());
        json.put("layers", layers);
        return json;
    }

    /** Adds the digest and what the skill overrides. If its files cannot be read, {@code unreadable} says why. */
    public static Map<String, Object> explanation(Explanation why) {
        Map<String, Object> json = row(why);
        try {
            json.put("digest", why.skill().digest());
        } catch (SkillException e) {
            json.put("digest", "");
            json.put("unreadable", String.valueOf(e.getMessage()));
        }
        json.put("pattern", why.pattern());
        json.put(
                "overrides", why.overridden().stream().map(Descriptions::origin).toList());
        return json;
    }

    /** The location is a URI, and the place is the same for a person to read. */
    public static Map<String, Object> problem(Problem problem) {
        return Map.of(
                "severity", Choices.word(problem.severity()),
                "location", problem.location().toString(),
                "place", place(problem.location()),
                "line", problem.line(),
                "message", problem.message());
    }

    /** Returns a location without percent-encoding: a file's path, a jar's name and entry, or any other address. */
    public static String place(URI location) {
        String rest = location.getSchemeSpecificPart();
        return switch (String.valueOf(location.getScheme())) {
            case "file" -> location.isOpaque() ? rest : location.getPath();
            case "jar" -> rest.replaceFirst("^.*/([^/]+\\.jar)/?!(BOOT-INF/classes/!)?", "$1!");
            default ->
                (location.isAbsolute() ? location.getScheme() + ":" : "")
                        + rest
                        + (location.getFragment() == null ? "" : "#" + location.getFragment());
        };
    }

    public static Map<String, Object> summary(Registry registry) {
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
    public static void putSources(RegistryStatus status, Map<String, Object> json) {
        if (!status.sources().isEmpty()) {
            json.put("sources", status.sources());
        }
    }

    public static long count(SkillView view, SkillState state) {
        return view.list().stream().filter(skill -> skill.state() == state).count();
    }

    public static long count(SkillView view, Problem.Severity severity) {
        return view.problems().stream()
                .filter(problem -> problem.severity() == severity)
                .count();
    }
}
