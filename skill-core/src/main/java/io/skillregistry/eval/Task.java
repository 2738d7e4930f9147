package io.skillregistry.eval;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.load.EvalCase;
import io.skillregistry.internal.load.EvalCase.Assertion;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/**
 * A case to run.
 *
 * @param owner the skill that ships the case and its input files
 */
record Task(EvalCase spec, Skill owner, boolean inherited) {

    /** Returns what is asked of the answer. The expected output counts as an assertion if there is no other. */
    List<Assertion> assertions() {
        return spec.assertions().isEmpty() && !spec.expectedOutput().isEmpty()
                ? List.of(new Assertion(spec.expectedOutput(), null, true))
                : spec.assertions();
    }

    /** Returns whether the answer matters, and not only which skill is chosen. */
    boolean runsToEnd() {
        return !assertions().isEmpty();
    }

    boolean needsGrader() {
        return assertions().stream().anyMatch(assertion -> assertion.regex() == null);
    }

    /** Returns what two cases share if they test the same, whatever their ids. Their inputs' bytes are part of that. */
    List<Object> content(Map<String, String> hashByPath) {
        return List.of(
                spec.prompt(),
                spec.shouldTrigger(),
                spec.expectedOutput(),
                spec.assertions(),
                spec.files(),
                spec.files().stream()
                        .map(path -> hashByPath.computeIfAbsent(path, this::hash))
                        .toList());
    }

    private String hash(String path) {
        try (InputStream in = owner.open(path)) {
            return ContentDigest.sha256(in, OutputStream.nullOutputStream());
        } catch (IOException | SkillException missing) {
            return "";
        }
    }

    boolean hasInputs() {
        return owner.files().containsAll(spec.files());
    }
}
