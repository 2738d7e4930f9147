package io.skillregistry.spring.shell;

import io.skillregistry.shell.ShellCommand;
import org.springframework.context.ApplicationEvent;

/**
 * A model's command has ended, or was refused. It is published on the thread of the tool call. What a listener throws is
 * logged, and the request goes on.
 */
public final class SkillCommandEvent extends ApplicationEvent {

    private final transient ShellCommand.Result result;

    /** Makes one, as a test of a listener does. */
    public SkillCommandEvent(Object source, ShellCommand.Result result) {
        super(source);
        this.result = result;
    }

    /** Returns the command, with its skills' digests, its tenant and its conversation. */
    public ShellCommand getCommand() {
        return result.command();
    }

    /** Returns its exit code, its output and the limit that it met. */
    public ShellCommand.Result getResult() {
        return result;
    }
}
