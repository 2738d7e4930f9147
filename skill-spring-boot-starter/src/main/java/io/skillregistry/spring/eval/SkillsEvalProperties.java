package io.skillregistry.spring.eval;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The {@code skills.eval} properties.
 *
 * @param useModel Whether evaluations call the application's model. If not, they check the list alone, at no cost.
 * @param system System prompt of each run.
 * @param runs How often each case is run.
 * @param callsPerRun Most calls to the model in one run, without the grader's.
 * @param maxCalls Most calls of one evaluation. One that could need more is refused before it starts.
 * @param maxTokens Tokens after which an evaluation makes no more calls.
 * @param runTimeout How long one run and its grading may take.
 * @param timeout How long all the runs of one evaluation may take.
 */
@ConfigurationProperties("skills.eval")
record SkillsEvalProperties(
        @DefaultValue("true") boolean useModel,
        @DefaultValue("") String system,
        @DefaultValue("3") int runs,
        @DefaultValue("20") int callsPerRun,
        @DefaultValue("5000") int maxCalls,
        @DefaultValue("5000000") long maxTokens,

        @DurationUnit(ChronoUnit.SECONDS) @DefaultValue("5m")
        Duration runTimeout,

        @DurationUnit(ChronoUnit.SECONDS) @DefaultValue("1h")
        Duration timeout) {}
