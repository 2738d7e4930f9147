package io.skillregistry.spring;

import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import java.util.List;
import java.util.stream.Collectors;

/** Start-up found problems that {@code skills.fail-on} does not allow. */
final class InvalidSkillsException extends SkillException {

    InvalidSkillsException(List<Problem> problems, String failOn) {
        super("skills.fail-on is " + failOn + ", and the skills have " + problems.size() + " such problems:\n"
                + problems.stream().map(problem -> "\n    " + problem).collect(Collectors.joining()));
    }
}
