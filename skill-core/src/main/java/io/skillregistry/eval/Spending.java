package io.skillregistry.eval;

import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.ModelClient.Reply;
import io.skillregistry.agent.Turn;
import io.skillregistry.eval.EvalReport.Fault.Kind;
import io.skillregistry.internal.text.Text;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Counts one evaluation's calls and tokens. Every call to a model goes through here. */
final class Spending {

    static final ThreadLocal<Boolean> SENDING = ThreadLocal.withInitial(() -> false);

    final AtomicLong calls = new AtomicLong();
    final AtomicLong tokens = new AtomicLong();
    private final long maxTokens;

    Spending(long maxTokens) {
        this.maxTokens = maxTokens;
    }

    Reply send(ModelClient model, Turn.Round round, List<Reply> earlier) {
        if (tokens.get() >= maxTokens) {
            throw new RunFault(
                    Kind.LIMIT, "The evaluation has used its " + maxTokens + " tokens. Raise skills.eval.max-tokens.");
        }
        calls.incrementAndGet();
        SENDING.set(true);
        try {
            Reply reply = model.send(round, List.copyOf(earlier));
            tokens.addAndGet(Math.max(0, reply.tokens()));
            return reply;
        } catch (RuntimeException e) {
            throw new RunFault(Kind.PROVIDER, "The provider failed: " + Text.reason(e));
        } finally {
            SENDING.remove();
        }
    }
}
