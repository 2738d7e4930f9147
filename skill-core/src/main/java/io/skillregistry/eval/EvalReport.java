package io.skillregistry.eval;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.skillregistry.Problem;
import io.skillregistry.internal.text.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * How one content of a skill did on its cases. Immutable. Its texts come from authors and models, so escape them in a
 * page. A rate is from 0 to 1, and is 0 where there was nothing to count.
 *
 * @param skill the skill's full name
 * @param digest the {@code Skill.digest()} of what was evaluated; {@code ""} in a baseline that had no skill
 * @param version what its source calls that content, or {@code ""}
 * @param model the model's name; {@code ""} if only the list was checked
 * @param problems what is wrong with the files of cases
 * @param baseline the same cases, in the same order, with the released version or with no skill. It is there to compare
 *     with, and does not decide whether this report passes.
 */
public record EvalReport(
        String skill,
        String digest,
        String version,
        String model,
        List<Case> cases,
        List<Problem> problems,
        Optional<EvalReport> baseline) {

    /** What a case or a report comes to. */
    public enum Outcome {
        /** The skill did what the cases ask. */
        PASSED,
        /** It did not, or its cases are missing or cannot be read. */
        FAILED,
        /** Nothing speaks against the skill, but a run has no result. This is not a pass. */
        ERROR
    }

    /**
     * Why a run has no result.
     *
     * @param message what happened, on one line
     */
    public record Fault(Kind kind, String message) {

        /** Whose failure it is. */
        public enum Kind {
            /** The model's provider failed or did not answer. */
            PROVIDER,
            /** The grader's answer could not be read. */
            GRADER,
            /** A limit on calls, tokens or time was reached. */
            LIMIT,
            /** An input file, a stand-in or a pattern failed. */
            SETUP
        }
    }

    /**
     * One assertion in one run.
     *
     * @param byCode whether code checked it, and not a model
     */
    public record Verdict(String assertion, boolean passed, String evidence, boolean byCode) {}

    /**
     * One conversation with the model.
     *
     * @param triggered whether the skill was loaded
     * @param otherSkills the other skills that were loaded, in order
     * @param output the start of the model's answer; {@code ""} if the run was stopped once the choice of skill was clear
     * @param tokens without those of the grader
     * @param time without the grader's
     */
    public record Run(
            boolean triggered,
            List<String> otherSkills,
            String output,
            List<Verdict> verdicts,
            long tokens,
            long graderTokens,
            Duration time,
            Optional<Fault> fault) {}

    /**
     * The result of one case.
     *
     * @param inherited whether only the released version has this case
     * @param offered whether the list that this prompt gets describes the skill
     * @param rank the skill's place among the matches for the prompt, from 1; 0 if it is no match, or Lucene is absent
     * @param runs none without a model
     * @param failures each way in which the skill failed the case
     */
    public record Case(
            String id,
            String prompt,
            boolean shouldTrigger,
            boolean inherited,
            boolean offered,
            int rank,
            List<Run> runs,
            List<String> failures) {

        /** Returns what the case comes to. */
        @JsonProperty
        public Outcome outcome() {
            if (!failures.isEmpty()) {
                return Outcome.FAILED;
            }
            return completed().count() < runs.size() ? Outcome.ERROR : Outcome.PASSED;
        }

        /** Returns whether the skill did what the case asks, and every run has a result. */
        @JsonProperty
        public boolean passed() {
            return outcome() == Outcome.PASSED;
        }

        /** Returns the share of the runs with a result in which the skill was loaded. */
        @JsonProperty
        public double triggerRate() {
            return share(completed(), Run::triggered);
        }

        /** Returns the skills that were loaded in runs without this one, each with its number of runs. */
        @JsonProperty
        public Map<String, Long> loadedInstead() {
            return completed()
                    .filter(run -> !run.triggered())
                    .flatMap(run -> run.otherSkills().stream())
                    .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()));
        }

        /** Returns each assertion's verdict in each run that has a result. */
        public List<Verdict> verdicts() {
            return completed().flatMap(run -> run.verdicts().stream()).toList();
        }

        /** Returns the tokens of all its runs, without the grader's. */
        @JsonProperty
        public long tokens() {
            return runs.stream().mapToLong(Run::tokens).sum();
        }

        private Stream<Run> completed() {
            return runs.stream().filter(run -> run.fault().isEmpty());
        }
    }

    /** Reads what {@link #toJson()} wrote. */
    public static EvalReport fromJson(String json) {
        return JsonMapper.shared().readValue(json, EvalReport.class);
    }

    /** Returns what the report comes to. */
    @JsonProperty
    public Outcome outcome() {
        if (cases.isEmpty()
                || problems.stream().anyMatch(problem -> problem.severity() == Problem.Severity.ERROR)
                || cases.stream().anyMatch(each -> each.outcome() == Outcome.FAILED)) {
            return Outcome.FAILED;
        }
        return cases.stream().allMatch(Case::passed) ? Outcome.PASSED : Outcome.ERROR;
    }

    /** Returns whether there are cases, all could be read, and all passed. */
    @JsonProperty
    public boolean passed() {
        return outcome() == Outcome.PASSED;
    }

    /** Returns the share of the cases that passed. */
    @JsonProperty
    public double passRate() {
        return share(cases.stream(), Case::passed);
    }

    /** Returns the share of the verdicts, over all runs, that passed. */
    @JsonProperty
    public double assertionPassRate() {
        return share(cases.stream().flatMap(each -> each.verdicts().stream()), Verdict::passed);
    }

    /** Returns the number of runs behind these figures. */
    @JsonProperty
    public int runs() {
        return cases.stream().mapToInt(each -> each.runs().size()).sum();
    }

    /** Returns the tokens of all runs, without the grader's. */
    @JsonProperty
    public long tokens() {
        return cases.stream().mapToLong(Case::tokens).sum();
    }

    /** Returns the time of all runs, without the grader's. */
    @JsonProperty
    public Duration time() {
        return cases.stream()
                .flatMap(each -> each.runs().stream())
                .map(Run::time)
                .reduce(Duration.ZERO, Duration::plus);
    }

    private static <T> double share(Stream<T> all, Predicate<T> counted) {
        return all.mapToInt(each -> counted.test(each) ? 1 : 0).average().orElse(0);
    }

    /**
     * Fails a test unless the report {@link #passed()}.
     *
     * @throws AssertionError that names each case that did not pass, and why
     */
    public void verify() {
        if (!passed()) {
            throw new AssertionError(ReportText.of(this, each -> !each.passed()));
        }
    }

    /** Returns the report for a machine: each component, and the outcomes, rates and totals. */
    public String toJson() {
        return Json.write(this);
    }

    /** Returns the report for a person. */
    @Override
    public String toString() {
        return ReportText.of(this, each -> true);
    }
}
