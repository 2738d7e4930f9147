package io.skillregistry.spring.publish;

import io.skillregistry.Problem;
import org.springframework.context.ApplicationEvent;

/** The repository's log has lost entries, as after a restore from a backup. Each replica that notices publishes one. */
public final class RepositoryRewoundEvent extends ApplicationEvent {

    private final transient Problem problem;

    /** Makes one, as a test of a listener does. */
    public RepositoryRewoundEvent(Object source, Problem problem) {
        super(source);
        this.problem = problem;
    }

    /** Returns what was lost, as the registry's problems also say until the next step is taken. */
    public Problem getProblem() {
        return problem;
    }
}
