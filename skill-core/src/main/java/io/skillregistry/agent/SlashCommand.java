package io.skillregistry.agent;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A user's message of the form {@code /name arguments}. The arguments may be huge, so they are not copied until used. */
record SlashCommand(String message, String name, int argumentsStart) {

    private static final Pattern START =
            Pattern.compile("\\s*+/(\\S{1,512}+)(?:\\s++|\\z)", Pattern.UNICODE_CHARACTER_CLASS);

    static Optional<SlashCommand> parse(String message) {
        Matcher matcher = START.matcher(message);
        return matcher.lookingAt()
                ? Optional.of(new SlashCommand(message, matcher.group(1), matcher.end()))
                : Optional.empty();
    }

    /** Returns the skill that the command names, if there is one, and throws if it fits several. */
    Optional<Skill> skill(SkillView view) {
        return SkillAgent.commands(view).findByPartialName(name);
    }

    boolean invokes(String fullName, SkillView view) {
        try {
            return skill(view)
                    .filter(skill -> skill.fullName().equals(fullName))
                    .isPresent();
        } catch (AmbiguousSkillException several) {
            return false;
        }
    }

    int argumentsLength() {
        return message.length() - argumentsStart;
    }

    String arguments() {
        return message.substring(argumentsStart).strip();
    }
}
