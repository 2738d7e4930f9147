package io.skillregistry.eval;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.internal.load.EvalCases;
import io.skillregistry.internal.registry.Trial;
import io.skillregistry.publish.SkillVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a skill's cases through the list, the tools and the sandbox that a chat gets. The skill counts as active whatever
 * its state, for the evaluation alone. No tool of the application is run, and no conversation, state or load is
 * recorded. Immutable, and safe for any number of threads.
 */
public final class SkillEvaluator {

    private final EvalSettings settings;
    private final @Nullable String tenant;

    private SkillEvaluator(EvalSettings settings, @Nullable String tenant) {
        this.settings = settings;
        this.tenant = tenant;
    }

    /** Starts an evaluator with no model, which checks the list alone. */
    public static Builder builder(Registry registry) {
        return new Builder(registry);
    }

    /**
     * Returns an evaluator that sees what one tenant sees.
     *
     * @throws IllegalArgumentException if {@link StateScope#tenant} refuses the id
     */
    public SkillEvaluator forTenant(String tenant) {
        return new SkillEvaluator(settings, StateScope.tenant(tenant).tenantId().orElseThrow());
    }

    /** Evaluates a skill that the registry has, beside no skill. It is short for {@code prepare(name).run()}. */
    public EvalReport evaluate(String name) {
        return prepare(name).run();
    }

    /** Evaluates a version beside the released one. It is short for {@code prepare(version).run()}. */
    public EvalReport evaluate(SkillVersion version) {
        return prepare(version).run();
    }

    /** Evaluates each skill that has cases, or a file of them that cannot be read. The limits apply to each. */
    public List<EvalReport> evaluateAll() {
        return view(tenant).list().stream()
                .filter(skill -> !EvalCases.of(skill.definition()).isEmpty())
                .map(skill -> evaluate(skill.fullName()))
                .toList();
    }

    /**
     * Reads the cases of a skill that the registry has, and calls no model yet.
     *
     * @param name a full or partial name
     * @throws SkillException if the skill is unknown or ambiguous, or its cases could need more calls than the limit
     */
    public Evaluation prepare(String name) {
        SkillView view = view(tenant);
        String fullName = view.require(name).fullName();
        return new Evaluation(
                settings,
                Subject.of(Trial.activate(view, fullName), tenant, fullName),
                Subject.of(Trial.without(view, fullName), tenant, fullName),
                report -> {});
    }

    /**
     * Reads the cases of a version, whatever its status, and those of the released one, and calls no model yet. A
     * tenant's version is evaluated in that tenant's view. The report will be stored with the version, unless this is
     * one tenant's evaluator and the version a shared one.
     *
     * @throws IllegalArgumentException if this evaluator is another tenant's
     * @throws SkillException if the version does not load, or its cases could need more calls than the limit
     */
    public Evaluation prepare(SkillVersion version) {
        String viewer = version.tenant().orElse(tenant);
        if (tenant != null && !tenant.equals(viewer)) {
            throw new IllegalArgumentException("The version is another tenant's. Use that tenant's evaluator.");
        }
        SkillView view = view(viewer);
        String name = version.name();
        // The repository knows what is released even where a folder's skill of that name overrides it.
        SkillView baseline = version.repository().history(name).stream()
                .filter(other -> other.status() == SkillVersion.Status.RELEASED && other.number() != version.number())
                .findFirst()
                .map(released -> Trial.with(view, released.source()))
                .orElseGet(() -> Trial.without(view, name));
        // What one tenant's view made of a shared version names that tenant's skills, and proves nothing for others.
        Consumer<EvalReport> store = viewer != null && version.tenant().isEmpty() ? report -> {} : recorder(version);
        Subject candidate = Subject.of(Trial.with(view, version.source()), viewer, name);
        return new Evaluation(settings, candidate, Subject.of(baseline, viewer, name), store);
    }

    private static Consumer<EvalReport> recorder(SkillVersion version) {
        var recorder = version.repository().evaluationRecorder(version.name(), version.number());
        return report -> {
            String baseline = report.baseline().map(EvalReport::digest).orElse("");
            var outcome = new SkillVersion.Evaluation(report.passed(), report.model(), report.digest(), baseline);
            recorder.accept(outcome, report.toJson());
        };
    }

    private SkillView view(@Nullable String viewer) {
        // A trial's view has no staged versions.
        return Trial.masked(
                viewer == null ? settings.registry() : settings.registry().forTenant(viewer), skill -> skill);
    }

    /**
     * Evaluates the skills in a folder with no model: {@code FOLDER [REPORT_FOLDER]}. It prints the reports, and writes
     * {@code report.txt} and {@code report.json} to the second folder, by default {@code skill-evals}. The exit status is
     * 1 unless some skill has cases and all of them pass.
     */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length < 1 || arguments.length > 2 || !Files.isDirectory(Path.of(arguments[0]))) {
            System.err.println("Give a folder of skills, and optionally a folder for the reports.");
            System.exit(2);
        }
        Path reports = Path.of(arguments.length > 1 ? arguments[1] : "skill-evals");
        if (!FolderEvaluation.run(Path.of(arguments[0]), reports, System.out)) {
            System.exit(1);
        }
    }

    /** Collects an evaluator's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {

        private final Registry registry;
        private final Map<String, UnaryOperator<String>> standIns = new HashMap<>();
        private @Nullable SkillAgent agent;

        private @Nullable ModelClient model;
        private @Nullable ModelClient grader;
        private String system = "";
        private int runs = 3;
        private int callsPerRun = 20;
        private int maxCalls = 5_000;
        private long maxTokens = 5_000_000;
        private Duration runTimeout = Duration.ofMinutes(5);
        private Duration timeout = Duration.ofHours(1);
        private Consumer<Evaluation.Progress> listener = progress -> {};

        private Builder(Registry registry) {
            this.registry = requireNonNull(registry, "registry");
        }

        /** Sets the model that runs the cases; null, the default, checks the list alone. */
        public Builder model(@Nullable ModelClient model) {
            this.model = model;
            return this;
        }

        /** Sets the model that grades assertions; by default, the one that runs the cases. */
        public Builder grader(ModelClient grader) {
            this.grader = requireNonNull(grader, "grader");
            return this;
        }

        /** Sets the application's agent for this registry, with its tied tools and its shell; by default there are neither. */
        public Builder agent(SkillAgent agent) {
            this.agent = requireNonNull(agent, "agent");
            return this;
        }

        /** Sets the system prompt of each run; by default there is none. */
        public Builder system(String prompt) {
            this.system = requireNonNull(prompt, "prompt");
            return this;
        }

        /**
         * Answers the calls to one tied tool. Without a stand-in, the model is told that the tool was not run.
         *
         * @param result takes the JSON that the model sent, and returns the text that it gets
         */
        public Builder standIn(String tool, UnaryOperator<String> result) {
            standIns.put(requireNonNull(tool, "tool"), requireNonNull(result, "result"));
            return this;
        }

        /** Sets how often each case is run; by default, 3 times. */
        public Builder runs(int count) {
            this.runs = (int) positive(count, "runs");
            return this;
        }

        /** Sets the most calls to the model in one run, without the grader's; by default, 20. */
        public Builder callsPerRun(int count) {
            this.callsPerRun = (int) positive(count, "calls-per-run");
            return this;
        }

        /** Sets the most calls of one evaluation; by default, 5,000. One that could need more is refused before it starts. */
        public Builder maxCalls(int count) {
            this.maxCalls = (int) positive(count, "max-calls");
            return this;
        }

        /** Sets the tokens after which an evaluation makes no more calls; by default, 5,000,000. */
        public Builder maxTokens(long count) {
            this.maxTokens = positive(count, "max-tokens");
            return this;
        }

        /** Sets how long one run and its grading may take; by default, 5 minutes. */
        public Builder runTimeout(Duration limit) {
            positive(limit.toMillis(), "run-timeout");
            this.runTimeout = limit;
            return this;
        }

        /** Sets how long all the runs of one evaluation may take; by default, an hour. */
        public Builder timeout(Duration limit) {
            positive(limit.toMillis(), "timeout");
            this.timeout = limit;
            return this;
        }

        /** Sets who hears of an evaluation's progress: before the first run, and after each. */
        public Builder listener(Consumer<Evaluation.Progress> listener) {
            this.listener = requireNonNull(listener, "listener");
            return this;
        }

        private static long positive(long value, String property) {
            if (value < 1) {
                throw new IllegalArgumentException("skills.eval." + property + " must be more than 0");
            }
            return value;
        }

        /** Makes the evaluator. It starts no thread and calls no model. */
        public SkillEvaluator build() {
            return new SkillEvaluator(
                    new EvalSettings(
                            registry,
                            agent != null ? agent : SkillAgent.builder(registry).build(),
                            model,
                            grader != null ? grader : model,
                            system,
                            Map.copyOf(standIns),
                            runs,
                            callsPerRun,
                            maxCalls,
                            maxTokens,
                            runTimeout,
                            timeout,
                            listener),
                    null);
        }
    }
}
