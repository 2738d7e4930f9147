package io.skillregistry.publish;

import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.internal.text.Text;
import java.util.List;

/** An upload was refused, and none of it was stored. */
public final class UploadRefusedException extends SkillException {

    private final transient List<Problem> problems;

    /** Takes the problems of an upload, and keeps the errors. */
    UploadRefusedException(List<Problem> all) {
        super(message(errors(all)));
        this.problems = errors(all);
    }

    private static String message(List<Problem> errors) {
        StringBuilder text = new StringBuilder("The upload was refused.");
        errors.forEach(each -> text.append("\n" + Text.place(each.location(), each.line()) + ": " + each.message()));
        return Text.cutWithNote(text.toString(), 10_000);
    }

    static List<Problem> errors(List<Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .toList();
    }

    /** Returns every reason, each an {@code ERROR} whose location names the file, as in {@code upload:/pdf/SKILL.md}. */
    public List<Problem> problems() {
        return problems;
    }
}
