package io.skillregistry.internal.load;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One test case that an author ships with a skill.
 *
 * @param expectedSkill the other skill that should load instead, or {@code ""}
 * @param files its input files, by their paths from the skill's folder
 */
public record EvalCase(
        String id,
        String prompt,
        boolean shouldTrigger,
        String expectedSkill,
        String expectedOutput,
        List<String> files,
        List<Assertion> assertions) {

    /**
     * Something that must be true of an answer.
     *
     * @param regex what code looks for in the answer, or null if a model has to grade it
     * @param wanted whether that must be found, or must not
     */
    public record Assertion(String text, @Nullable String regex, boolean wanted) {

        /** Compiles an expression. Authors write them for Python, whose classes cover all of Unicode. */
        public static Pattern compile(String regex) {
            return Pattern.compile(regex, Pattern.UNICODE_CHARACTER_CLASS);
        }
    }
}
