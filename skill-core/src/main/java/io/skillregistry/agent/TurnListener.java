package io.skillregistry.agent;

import io.skillregistry.Skill;
import java.util.Map;
import java.util.function.Consumer;

/** Hears what happens in one turn, on the thread that does the work. What it throws is logged, and the turn goes on. */
public interface TurnListener {

    /** Hears that a skill was loaded. A skill that is only carried over from an earlier turn is not loaded again. */
    default void onLoad(Skill skill, SkillUsage.Use use) {}

    /**
     * Hears that a step starts, in order to time or trace it. The step is {@code load}, {@code read}, {@code search}, {@code command} or {@code file}.
     *
     * <p>The returned consumer is called when the step ends, with its facts. They always hold {@code outcome}, which is
     * {@code success} or {@code failure}, and {@code trigger}. Where known, they hold the skill's {@code name}, {@code
     * digest} and {@code version}, the {@code file}, and the number of {@code matches}. A command also has its {@code
     * tenant}, {@code exit_code} and {@code limit}. None is a user's text.
     *
     * <p>{@link Turn#omitTools} is reported as the step {@code tools.omitted}, whose only fact is the {@code reason}.
     */
    default Consumer<Map<String, String>> onStart(String step) {
        return facts -> {};
    }
}
