package io.skillregistry.eval;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.eval.EvalReport.Case;
import io.skillregistry.eval.EvalReport.Fault.Kind;
import io.skillregistry.eval.EvalReport.Run;
import io.skillregistry.internal.load.EvalCase;
import io.skillregistry.internal.load.EvalCases;
import io.skillregistry.internal.registry.Trial;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One evaluation, whose cases are read and whose cost is bounded. Call {@link #run} or {@link #start} once. Any thread
 * may ask for its progress or cancel it.
 */
public final class Evaluation {

    /**
     * How far an evaluation is. The figures include the baseline and the grader.
     *
     * @param maxCalls the calls that it makes if every run takes as many as it may
     */
    public record Progress(int runsDone, int runs, long calls, long maxCalls, long tokens) {}

    /** After so many failures in a row, the provider is taken to be down, and is not called again. */
    private static final int MOST_PROVIDER_FAULTS = 3;

    private final EvalSettings settings;
    private final Subject candidate;
    private final Subject baseline;
    private final Consumer<EvalReport> store;
    private final Workers workers;
    private final List<Task> tasks = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();
    private final int runs;
    private final long maxCalls;
    private final AtomicBoolean started = new AtomicBoolean();
    private final AtomicInteger runsDone = new AtomicInteger();
    private final Spending spending;
    private volatile boolean cancelled;
    private volatile @Nullable Future<?> current;
    private int providerFaults;
    private long startedAt;

    Evaluation(EvalSettings settings, Subject candidate, Subject baseline, Consumer<EvalReport> store) {
        this.settings = settings;
        this.candidate = candidate;
        this.baseline = baseline;
        this.store = store;
        this.workers = Trial.settings(settings.registry()).workers();
        this.spending = new Spending(settings.maxTokens());
        readCases();
        long runs = 0;
        long calls = 0;
        for (Task task : tasks) {
            long count = (long) runsOf(candidate, task) + runsOf(baseline, task);
            runs += count;
            calls += count * (CaseRun.mostCalls(settings, task) + (task.needsGrader() ? 1L : 0));
        }
        if (calls > settings.maxCalls()) {
            release();
            throw new SkillException(
                    "The " + tasks.size() + " cases of " + Text.quote(candidate.name()) + " could take " + calls
                            + " calls to the model, and the limit is " + settings.maxCalls()
                            + ". Raise skills.eval.max-calls, or lower skills.eval.runs or skills.eval.calls-per-run.");
        }
        this.runs = (int) runs;
        this.maxCalls = calls;
    }

    private void readCases() {
        Skill own = candidate.skill();
        if (own == null) {
            throw new SkillNotFoundException(candidate.name(), List.of());
        }
        EvalCases cases = EvalCases.of(own.definition());
        problems.addAll(cases.problems());
        cases.cases().forEach(spec -> tasks.add(new Task(spec, own, false)));
        Optional.ofNullable(baseline.skill()).ifPresent(this::inheritCases);
    }

    /** A version must also pass the cases of the released one, or deleting a case would be a way to pass it. */
    private void inheritCases(Skill released) {
        Map<String, String> ownHashes = new HashMap<>();
        Map<String, String> releasedHashes = new HashMap<>();
        Set<Object> known = new HashSet<>();
        tasks.forEach(task -> known.add(task.content(ownHashes)));
        EvalCases earlier = EvalCases.of(released.definition());
        // Nobody can mend the released version's files, so they must not hold up the version that does.
        for (Problem problem : earlier.problems()) {
            String note = "In the released version: " + problem.message();
            problems.add(Problem.of(Problem.Severity.INFO, problem.location(), problem.line(), note));
        }
        for (EvalCase spec : earlier.cases()) {
            Task task = new Task(spec, released, true);
            boolean isNew = known.add(task.content(releasedHashes));
            if (isNew && (settings.model() == null || task.hasInputs())) {
                tasks.add(task);
            } else if (isNew) {
                String note = "The released version's case " + Text.quote(spec.id())
                        + " lacks an input file, and was left out.";
                problems.add(Problem.of(Problem.Severity.INFO, released.location(), 0, note));
            }
        }
    }

    /** With no skill there is nothing to trigger, so only answers are compared. */
    private int runsOf(Subject subject, Task task) {
        return settings.model() != null && (subject.skill() != null || task.runsToEnd()) ? settings.runs() : 0;
    }

    /** Returns whether this thread is calling a model for an evaluation, so that the call can be left out of meters. */
    public static boolean isCallingModel() {
        return Spending.SENDING.get();
    }

    /** Returns how far it is. Before it starts, this says how many calls it can take. */
    public Progress progress() {
        return new Progress(runsDone.get(), runs, spending.calls.get(), maxCalls, spending.tokens.get());
    }

    /** Stops the call or the command that is running, and makes no more. No report is made or stored. */
    public void cancel() {
        cancelled = true;
        Future<?> running = current;
        if (running != null) {
            running.cancel(true);
        }
        // One that has begun lets go of the skills' versions itself.
        if (!started.getAndSet(true)) {
            release();
        }
    }

    /** Runs it on one of the registry's background threads. Cancelling the result cancels the evaluation. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets every outcome from the result.
    public CompletableFuture<EvalReport> start() {
        CompletableFuture<EvalReport> result = CompletableFuture.supplyAsync(this::run, work -> {
            Future<?> task = workers.execute("skills-eval", work);
            if (task instanceof CompletableFuture<?> refused && refused.isCompletedExceptionally()) {
                cancel();
                throw new SkillException("No thread can be had for the evaluation. Try again later.");
            }
        });
        result.whenComplete((report, failure) -> {
            if (failure != null) {
                cancel();
            }
        });

        return result;
    }

    /**
     * Runs it, and waits for the report. A provider's failure or a limit does not throw: the report tells of it.
     *
     * @throws CancellationException if it was cancelled, or this thread was interrupted
     * @throws IllegalStateException if it has been run before
     */
    public EvalReport run() {
        if (started.getAndSet(true)) {
            requireNotCancelled();
            throw new IllegalStateException("An evaluation runs once. Prepare another.");
        }
        try {
            startedAt = System.nanoTime();
            reportProgress();
            List<Case> cases = cases(candidate);
            Optional<EvalReport> other = baseline.skill() == null && runs == 0
                    ? Optional.empty()
                    : Optional.of(report(baseline, cases(baseline), List.of(), Optional.empty()));
            EvalReport report = report(candidate, cases, problems, other);
            requireNotCancelled();
            store.accept(report);
            return report;
        } finally {
            release();
        }
    }

    private void release() {
        candidate.view().close();
        baseline.view().close();
    }

    private void requireNotCancelled() {
        if (cancelled || Thread.currentThread().isInterrupted()) {
            throw new CancellationException("The evaluation of " + Text.quote(candidate.name()) + " was cancelled.");
        }
    }

    private void reportProgress() {
        try {
            settings.listener().accept(progress());
        } catch (RuntimeException e) {
            RegistryLog.failure("A listener for an evaluation's progress", "failed", e);
        }
    }

    private EvalReport report(Subject subject, List<Case> cases, List<Problem> found, Optional<EvalReport> other) {
        String version =
                Optional.ofNullable(subject.skill()).map(Skill::version).orElse("");
        ModelClient model = settings.model();
        // In a report, an empty name means that there was no model.
        String name = model == null ? "" : model.name().isEmpty() ? "unnamed" : model.name();
        return new EvalReport(subject.name(), subject.digest(), version, name, cases, List.copyOf(found), other);
    }

    private List<Case> cases(Subject subject) {
        if (!tasks.isEmpty()) {
            subject.awaitIndex();
        }
        List<Case> cases = new ArrayList<>();
        for (Task task : tasks) {
            requireNotCancelled();
            EvalCase spec = task.spec();
            boolean offered = subject.isOffered(spec.prompt());
            int rank = subject.rank(spec.prompt());
            List<Run> done = new ArrayList<>();
            while (done.size() < runsOf(subject, task)) {
                done.add(runOnce(new CaseRun(settings, spending, subject, task)));
                runsDone.incrementAndGet();
                reportProgress();
            }
            boolean reachable = offered || subject.isInvokedBy(settings.agent(), spec.prompt());
            List<String> failures = Failures.of(subject, task, reachable, done);
            cases.add(new Case(
                    spec.id(),
                    spec.prompt(),
                    spec.shouldTrigger(),
                    task.inherited(),
                    offered,
                    rank,
                    List.copyOf(done),
                    failures));
        }
        return List.copyOf(cases);
    }

    /** The run has a thread of its own, so that a call that never returns holds up nobody. */
    private Run runOnce(CaseRun run) {
        requireNotCancelled();
        Duration left = settings.timeout().minusNanos(System.nanoTime() - startedAt);
        RunFault tooLate = new RunFault(Kind.LIMIT, "The evaluation took longer than skills.eval.timeout.");
        if (left.isNegative()) {
            return run.end(tooLate);
        }
        if (providerFaults >= MOST_PROVIDER_FAULTS) {
            return run.end(new RunFault(
                    Kind.PROVIDER, "It was not run, since the provider failed " + providerFaults + " times in a row."));
        }
        boolean isLast = left.compareTo(settings.runTimeout()) < 0;
        Future<Run> running = run.start(workers);
        current = running;
        Run result;
        try {
            requireNotCancelled();
            result = Workers.await(running, isLast ? left : settings.runTimeout());
        } catch (TimeoutException e) {
            result = run.end(isLast ? tooLate : run.timedOut());
        } catch (ExecutionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            result = run.end(cause instanceof RunFault fault ? fault : new RunFault(Kind.SETUP, Text.reason(cause)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("The evaluation was interrupted.");
        } finally {
            running.cancel(true);
            run.stop();
        }
        providerFaults =
                result.fault().filter(fault -> fault.kind() == Kind.PROVIDER).isPresent() ? providerFaults + 1 : 0;
        return result;
    }
}
