package io.skillregistry.internal.state;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.internal.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The configured layers: name patterns, and the default state under them. */
public record Defaults(SkillState state, List<Rule> rules) {

    /** A pattern over full names, in which {@code *} stands for any text. */
    public record Rule(SkillState state, String pattern, List<String> pieces) {

        public Rule(SkillState state, String pattern) {
            this(state, pattern, List.of(pattern.split("\\*", -1)));
        }

        public boolean matches(String name) {
            if (pieces.size() == 1) {
                return name.equals(pattern);
            }
            int at = name.startsWith(pieces.get(0)) ? pieces.get(0).length() : -1;
            for (int i = 1; i < pieces.size() - 1 && at >= 0; i++) {
                at = name.indexOf(pieces.get(i), at);
                at += at < 0 ? 0 : pieces.get(i).length();
            }
            String last = pieces.get(pieces.size() - 1);
            return at >= 0 && name.endsWith(last) && name.length() - last.length() >= at;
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

    /** Returns the rules that match one of a skill's names, each changed so that it matches whichever name is asked. */
    Defaults forAnyOf(List<String> names) {
        return new Defaults(
                state,
                rules.stream()
                        .filter(rule -> names.stream().anyMatch(rule::matches))
                        .map(rule -> new Rule(rule.state(), rule.pattern(), List.of("", "")))
                        .toList());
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
