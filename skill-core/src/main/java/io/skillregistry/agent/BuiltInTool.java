package io.skillregistry.agent;

import io.skillregistry.Skill;
import java.util.List;

/** A tool that this library runs for the model. Each turn has its own instances, which {@link ToolCalls} lists. */
interface BuiltInTool {

    /** A result, and the skills that it shows something of. It is withdrawn if one of them is switched off. */
    record Answer(String text, List<Skill> sources, List<Tool.Image> images) {
        Answer(String text, List<Skill> sources) {
            this(text, sources, List.of());
        }
    }

    /** A call that the model can put right. The message is sent to the model, and says how. */
    final class Mistake extends RuntimeException {
        /** The skills whose text the advice shows. */
        final transient List<Skill> sources;

        Mistake(String advice) {
            this(advice, List.of());
        }

        Mistake(String advice, List<Skill> sources) {
            super(advice, null, false, false);
            this.sources = sources;
        }
    }

    Tool definition();

    /** Returns the step that a call is, for {@link TurnListener#onStart}. */
    String step();

    /** Returns whether the model has a use for the tool now. */
    boolean isOffered();

    /** Runs a call. It checks permission itself, because a model may call a tool that it was not offered. */
    Answer run(ToolArguments arguments, TurnReport.Facts facts);

    /** Returns whether the result of a call in an earlier turn may be sent again, and if so records it as used. */
    boolean resend(ToolArguments arguments, String result);
}
