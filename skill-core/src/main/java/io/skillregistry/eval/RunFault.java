package io.skillregistry.eval;

import io.skillregistry.eval.EvalReport.Fault;
import io.skillregistry.internal.text.Text;

/** Ends a run without a result. */
final class RunFault extends RuntimeException {

    private static final int MAX_LENGTH = 500;

    final Fault fault;

    RunFault(Fault.Kind kind, String message) {
        super(message);
        this.fault = new Fault(kind, Text.cutWithNote(Text.oneLine(message), MAX_LENGTH));
    }
}
