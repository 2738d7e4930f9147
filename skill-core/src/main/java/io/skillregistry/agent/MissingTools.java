package io.skillregistry.agent;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.Text;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Answers a model that calls a tool which does not exist, because a skill or the list of skills misled it. */
final class MissingTools {

    /** The tools of coding agents. Public skills are written for those agents, and assume them. */
    private static final Pattern ASSUMED =
            Pattern.compile("(?i)agent|apply_patch|AskUserQuestion|Bash|Edit|Glob|Grep|LS|MultiEdit"
                    + "|NotebookEdit|Read|read_file|shell|Task|TodoWrite|WebFetch|WebSearch|Write");

    private MissingTools() {}

    /** Returns whether skills explain the call. If they do not, the unknown tool is the application's to deal with. */
    static boolean isCausedBySkills(String tool, TurnSkills skills) {
        boolean hasSkills =
                !skills.loadable().listActive().isEmpty() || !skills.inForce().isEmpty();
        Pattern word = Pattern.compile("(?<![\\w-])" + Pattern.quote(tool) + "(?![\\w-])");
        return (hasSkills && ASSUMED.matcher(tool).matches())
                || named(tool, skills.view).isPresent()
                || skills.inContext().stream()
                        .anyMatch(known -> word.matcher(known.text()).find())
                || skills.inForce().stream()
                        .flatMap(skill -> skill.allowedTools().stream())
                        .anyMatch(allowed -> word.matcher(allowed).lookingAt());
    }

    /** A skill that is not active gets the same answer as a name that means nothing. */
    static String advice(String tool, TurnSkills skills) {
        boolean hasBash = skills.bash != null && skills.bash.isAvailable() && skills.bash.isOffered();
        return PromptTags.escape(named(tool, skills.loadable())
                .map(name -> Text.quote(tool) + " is a skill, not a tool. "
                        + (skills.view.get(name).flatMap(skills::inContext).isPresent()
                                ? "It is loaded already, so follow its instructions."
                                : "Call the Skill tool with " + Text.quote(name)
                                        + " as its skill argument, and follow the instructions that it returns."))
                .orElse("There is no such tool here. Use only the tools that you were given: ReadSkillFile reads a"
                        + " skill's files" + (hasBash ? ", and Bash runs commands such as ls, find and grep" : "")
                        + ". If a step needs a tool that you lack, do what you can without it, and tell"
                        + " the user what is left to do."));
    }

    /** Returns the name to load the skill by. A tool's name cannot hold a colon, so models write underscores. */
    private static Optional<String> named(String tool, SkillView view) {
        try {
            return view.findByPartialName(tool)
                    .or(() -> view.list().stream()
                            .filter(skill -> plain(skill.fullName()).equals(plain(tool)))
                            .findFirst())
                    .map(Skill::fullName);
        } catch (AmbiguousSkillException several) {
            return Optional.of(tool);
        }
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[:_.-]", "");
    }
}
