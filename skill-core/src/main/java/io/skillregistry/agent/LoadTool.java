package io.skillregistry.agent;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.skillregistry.Skill;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.internal.prompt.PromptTags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@code Skill} tool. It never sends instructions that the model already has. */
final class LoadTool implements BuiltInTool {

    static final Tool DEFINITION = new Tool(
            Tool.SKILL,
            "Loads a skill and returns its instructions. Call it before you start a task that a listed skill fits.",
            """
            {"type":"object","properties":{\
            "skill":{"type":"string","description":"The skill's name, as listed."},\
            "args":{"type":"string","description":"Arguments for the skill, if it takes any."}},\
            "required":["skill"]}""");

    private final TurnSkills skills;

    /** For each skill that this turn loaded again with other arguments, its instructions with the latest of them. */
    private final Map<String, Instructions> amended = new HashMap<>();

    LoadTool(TurnSkills skills) {
        this.skills = skills;
    }

    @Override
    public Tool definition() {
        return DEFINITION;
    }

    @Override
    public String step() {
        return "load";
    }

    @Override
    public boolean isOffered() {
        return !skills.loadable().listActive().isEmpty();
    }

    /** Calls may run in parallel, and only the first for a skill may send its instructions. */
    @Override
    public synchronized Answer run(ToolArguments arguments, TurnReport.Facts facts) {
        Skill skill = arguments.skill(skills.loadable());
        String given = arguments.optional("args");
        if (given.length() > skills.view.maxArgumentsLength()) {
            throw new Mistake(skills.argumentsTooLong() + ". Call the tool again with shorter ones.");
        }
        Instructions known = skills.inContext(skill)
                .map(sent -> amended.getOrDefault(sent.name(), sent))
                .orElse(null);
        Instructions now = skills.render(skill, known != null && given.isBlank() ? known.arguments() : given);
        facts.addSkill(skill, now.digest());
        if (known == null || !known.digest().equals(now.digest())) {
            skills.load(now, Trigger.MODEL);
            skills.addToContext(now);
            amended.remove(now.name());
            return new Answer(now.text(), List.of(skill));
        }
        // The model has this content already, so it is sent at most the lines that new arguments change.
        amended.put(now.name(), now);
        boolean same = known.text().equals(now.text());
        if (!same || !skills.isLoaded(skill)) {
            skills.load(now, Trigger.MODEL);
        }
        String note = "The skill " + PromptTags.escape(skill.fullName())
                + " is already loaded. Follow its instructions, which are earlier in this conversation.";
        return new Answer(
                same ? note : note + " With the new arguments, these lines differ:\n" + changedLines(known, now),
                List.of(skill));
    }

    private static String changedLines(Instructions before, Instructions now) {
        Set<String> known = before.text().lines().collect(toSet());
        return now.text().lines().filter(line -> !known.contains(line)).collect(joining("\n"));
    }

    /** Instructions that have since been edited or rolled back are not sent again. */
    @Override
    public boolean resend(ToolArguments arguments, String result) {
        if (!skills.namesOnlyReadableSkill(arguments.optional("skill"))) {
            return false;
        }
        Instructions now = skills.render(arguments.skill(skills.readable()), arguments.optional("args"));
        if (!now.text().equals(result)) {
            return false;
        }
        skills.carry(now);
        skills.addToContext(now);
        return true;
    }
}
