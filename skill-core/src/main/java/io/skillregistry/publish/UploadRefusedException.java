package io.skillregistry.publish;

import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.internal.text.Text;
import java.util.List;
import java.util.stream.Collectors;

/** An upload was refused, and none of it was stored. */
public final class UploadRefusedException extends SkillException {

    private final transient List<Problem> problems;

    private UploadRefusedException(List<Problem> problems) {
        super(Text.cutWithNote(
                problems.stream()
                        .map(problem -> Text.place(problem.location(), problem.line()) + ": " + problem.message())
                        .collect(Collectors.joining("\n", "The upload was refused.\n", "")),
                10_000));
        this.problems = problems;
    }

    static void throwIfAnyError(List<Problem> problems) {
        List<Problem> errors = problems.stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .toList();
        if (!errors.isEmpty()) {
            throw new UploadRefusedException(errors);
        }
    }

    /** Returns every reason, each an {@code ERROR} whose location names the file, as in {@code upload:/pdf/SKILL.md}. */
    public List<Problem> problems() {
        return problems;
    }
}
