package io.skillregistry.spring.eval;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skillregistry.SkillException;
import io.skillregistry.StateStoreException;
import io.skillregistry.eval.EvalReport;
import io.skillregistry.eval.Evaluation;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.publish.VersionOperations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * The actions {@code evaluate}, which runs in the background, and {@code cancel-evaluation}. Only this replica knows the
 * progress of what it runs, while the report is stored for all. Safe for any number of threads.
 */
final class VersionEvaluations implements VersionOperations.Extension, AutoCloseable {

    private static final Log LOG = LogFactory.getLog(VersionEvaluations.class);

    private static final TypeReference<Map<String, Object>> REPORT = new TypeReference<>() {};
    private static final int MOST_AT_ONCE = 4;
    private static final int MOST_KEPT = 100;

    private record Key(Optional<String> tenant, String name, int number) {

        Key(SkillVersion version) {
            this(version.tenant(), version.name(), version.number());
        }
    }

    private record Job(Evaluation evaluation, CompletableFuture<EvalReport> result) {}

    private final Supplier<SkillEvaluator> evaluator;

    /** Those that are running, and the latest that ended with no report, oldest first. */
    private final Map<Key, Job> jobs = new LinkedHashMap<>();

    VersionEvaluations(Supplier<SkillEvaluator> evaluator) {
        this.evaluator = evaluator;
    }

    @Override
    public Map<String, Consumer<SkillVersion>> actions() {
        Map<String, Consumer<SkillVersion>> actions = new LinkedHashMap<>();
        actions.put("evaluate", this::start);
        actions.put("cancel-evaluation", this::cancel);
        return actions;
    }

    /**
     * Starts to evaluate a version, unless this replica is doing so already.
     *
     * @throws SkillException if it could need more calls than the limit, or four other evaluations are running
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The job keeps the outcome.
    private void start(SkillVersion version) {
        Key key = new Key(version);
        Evaluation evaluation = evaluator.get().prepare(version);
        synchronized (this) {
            List<Key> running = jobs.keySet().stream()
                    .filter(each -> !requireNonNull(jobs.get(each)).result().isDone())
                    .toList();
            if (running.contains(key)) {
                evaluation.cancel();
                return;
            }
            if (running.size() >= MOST_AT_ONCE) {
                evaluation.cancel();
                throw new SkillException(MOST_AT_ONCE + " evaluations are running. Wait for one, or cancel it.");
            }
            jobs.remove(key);
            if (jobs.size() >= MOST_KEPT) {
                jobs.keySet().stream()
                        .filter(each -> !running.contains(each))
                        .findFirst()
                        .ifPresent(jobs::remove);
            }
            Job job = new Job(evaluation, evaluation.start());
            jobs.put(key, job);
            job.result().whenComplete((report, failure) -> ended(version, job, failure));
        }
    }

    private synchronized void ended(SkillVersion version, Job job, @Nullable Throwable failure) {
        if (failure == null) {
            jobs.remove(new Key(version), job);
        } else if (!job.result().isCancelled()) {
            LOG.warn("The evaluation of " + version + " failed, and no report was stored.", failure);
        }
    }

    /** An earlier report stays. */
    private synchronized void cancel(SkillVersion version) {
        Job job = jobs.get(new Key(version));
        if (job == null || job.result().isDone() || !job.result().cancel(true)) {
            throw new SkillException(
                    "This replica is running no evaluation of " + version + ". It has ended, or runs on another.");
        }
    }

    /** Adds the evaluation's {@code state}, its {@code progress} or {@code error}, and the keys of the stored report. */
    @Override
    public void describe(SkillVersion version, Map<String, Object> description) {
        Map<String, Object> described = new LinkedHashMap<>(state(new Key(version)));
        try {
            version.repository()
                    .evaluationReport(version.name(), version.number())
                    .ifPresent(json -> {
                        described.putIfAbsent("state", "done");
                        JsonMapper.shared().readValue(json, REPORT).forEach(described::putIfAbsent);
                    });
        } catch (StateStoreException e) {
            // The version must still be seen, or nobody could evaluate it again.
            described.putIfAbsent("state", "failed");
            described.putIfAbsent("error", String.valueOf(e.getMessage()));
        }
        if (!described.isEmpty()) {
            description.put("evaluation", described);
        }
    }

    private synchronized Map<String, Object> state(Key key) {
        Job job = jobs.get(key);
        if (job == null) {
            return Map.of();
        }
        if (!job.result().isDone()) {
            Object progress = JsonMapper.shared().convertValue(job.evaluation().progress(), Map.class);
            return Map.of("state", "running", "progress", progress);
        }
        try {
            job.result().join();
            return Map.of();
        } catch (CancellationException e) {
            return Map.of("state", "cancelled");
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            return Map.of("state", "failed", "error", String.valueOf(cause.getMessage()));
        }
    }

    /** Cancels all that are running. */
    @Override
    public synchronized void close() {
        List.copyOf(jobs.values()).forEach(job -> job.result().cancel(true));
    }
}
