package io.skillregistry.spring;

import io.skillregistry.SkillException;
import io.skillregistry.StateStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a failed start without a stack trace, and says what to do. */
final class SkillsFailureAnalyzer extends AbstractFailureAnalyzer<SkillException> {

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, SkillException cause) {
        if (cause instanceof InvalidSkillsException) {
            return new FailureAnalysis(
                    cause.getMessage(),
                    "Mend each file as its line says. To start without the bad skills, set skills.fail-on=never.",
                    cause);
        }
        if (cause instanceof StateStoreException) {
            return new FailureAnalysis(
                    cause.getMessage(),
                    "Mend the state store as described, and start again. The registry does not guess states, because that could turn disabled skills back on.",
                    cause);
        }
        return null;
    }
}
