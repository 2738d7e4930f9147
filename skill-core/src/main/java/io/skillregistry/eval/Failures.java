package io.skillregistry.eval;

import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.eval.EvalReport.Run;
import io.skillregistry.eval.EvalReport.Verdict;
import io.skillregistry.internal.load.EvalCase;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says in which ways a skill failed a case. The choice of skill, and each assertion, must be right in more than half of
 * the runs. A run with no result counts for the skill here, so that a provider's failure is never held against it.
 */
final class Failures {

    private Failures() {}

    static List<String> of(Subject subject, Task task, boolean reachable, List<Run> runs) {
        EvalCase spec = task.spec();
        Skill skill = subject.skill();
        if (runs.isEmpty()) {
            return reachable || !spec.shouldTrigger() ? List.of() : List.of(whyNotOffered(skill));
        }
        List<String> failures = new ArrayList<>();
        List<Run> completed = runs.stream().filter(run -> run.fault().isEmpty()).toList();
        List<Run> wrong = completed.stream()
                .filter(run -> run.triggered() != spec.shouldTrigger())
                .toList();
        if (skill != null && wrong.size() * 2 >= runs.size()) {
            String count = " in " + wrong.size() + " of " + runs.size() + " runs.";
            String others = wrong.stream()
                    .flatMap(run -> run.otherSkills().stream())
                    .distinct()
                    .collect(Collectors.joining(", "));
            String instead = others.isEmpty() ? "" : " Loaded in its place: " + others + ".";
            String expected =
                    spec.expectedSkill().isEmpty() ? "" : " The case expects " + Text.quote(spec.expectedSkill()) + ".";
            failures.add("The skill was "
                    + (spec.shouldTrigger() ? "not loaded" + count + instead : "loaded" + count + expected));
        }
        for (int i = 0; i < task.assertions().size(); i++) {
            int index = i;
            List<Verdict> failed = completed.stream()
                    .map(run -> run.verdicts().get(index))
                    .filter(verdict -> !verdict.passed())
                    .toList();
            if (failed.size() * 2 >= runs.size()) {
                failures.add(Text.quote(failed.get(0).assertion()) + " failed in " + failed.size() + " of "
                        + runs.size() + " runs: " + failed.get(0).evidence());
            }
        }
        return List.copyOf(failures);
    }

    private static String whyNotOffered(@Nullable Skill skill) {
        if (skill == null) {
            return "There is no skill to load.";
        }
        return skill.state() != SkillState.ACTIVE
                ? "The skill's frontmatter keeps it from the model."
                : "The list for this prompt does not describe the skill. Put the prompt's words in its description.";
    }
}
