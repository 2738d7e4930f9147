package io.skillregistry.eval;

import io.skillregistry.Registry;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.SkillAgent;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a {@link SkillEvaluator.Builder} decided. */
record EvalSettings(
        Registry registry,
        SkillAgent agent,

        @Nullable ModelClient model,
        @Nullable ModelClient grader,
        String system,
        Map<String, UnaryOperator<String>> standIns,
        int runs,
        int callsPerRun,
        int maxCalls,
        long maxTokens,
        Duration runTimeout,
        Duration timeout,
        Consumer<Evaluation.Progress> listener) {}
