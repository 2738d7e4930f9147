package io.skillregistry.shell;

import java.util.Optional;

/** Sees each command before and after it runs, on the thread of the tool call. */
public interface ShellListener {

    /**
     * Returns why the command must not run, in words for the model, or nothing to let it run. If this method throws, the
     * failure is logged and the command is refused.
     */
    default Optional<String> refusal(ShellCommand command) {
        return Optional.empty();
    }

    /** Hears what came of a command, even of one that did not run. What this method throws is logged. */
    default void onResult(ShellCommand.Result result) {}
}
