package io.skillregistry.internal.state;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The configured layers: name patterns, and the default state under them. */
public record Defaults(SkillState state, List<Rule> rules) {

    /** The state of the names that match a pattern, which is also kept as it was configured. */
    public record Rule(SkillState state, String pattern, NamePattern names) {

        public Rule(SkillState state, String pattern) {
            this(state, pattern, new NamePattern(state == SkillState.DISABLE ? OffSwitches.key(pattern) : pattern));
        }

        public boolean matches(String name) {
            // A skill that is off stays so if its name only changes case.
            return names.matches(state == SkillState.DISABLE ? OffSwitches.key(name) : name);
        }
    }

    /** Returns the matching rule with the lowest state: disable beats enable beats active. */
    public @Nullable Rule match(String fullName) {
        Rule best = null;
        for (Rule rule : rules) {
            if ((best == null || rule.state().compareTo(best.state()) < 0) && rule.matches(fullName)) {
                best = rule;
            }
        }
        return best;
    }

    public SkillState stateOf(String fullName) {
        Rule rule = match(fullName);
        return rule == null ? state : rule.state();
    }

    /** Returns defaults that give any name what these give to one. */
    Defaults asFor(String name) {
        Rule rule = match(name);
        return new Defaults(
                state,
                rule == null ? List.of() : List.of(new Rule(rule.state(), rule.pattern(), new NamePattern("*"))));
    }

    /** Returns a warning for each pattern that matches none of the names. */
    public List<Problem> unmatched(List<String> fullNames) {
        List<Problem> problems = new ArrayList<>();
        for (Rule rule : rules) {
            if (fullNames.stream().noneMatch(rule::matches)) {
                problems.add(Problem.of(
                        Problem.Severity.WARNING,
                        URI.create("property:skills.defaults." + Layers.word(rule.state())),
                        0,
                        "The pattern " + Text.quote(rule.pattern())
                                + " matches no skill. Use a full name, with * for any text, or remove it."));
            }
        }
        return problems;
    }
}
