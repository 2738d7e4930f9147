package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.GitSource;
import io.skillregistry.Problem;
import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.Subscription;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.registry.SourceContext;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a git source fetches, and which commit it serves. A commit takes this way:
 *
 * <ol>
 *   <li>{@link #update} runs at each poll and reload. Fetches take turns under a lock, which readers never need once the
 *       source has started.
 *   <li>{@link Remote} downloads the commit into an {@link ObjectStore}, and {@link Commit#read} makes a manifest of it.
 *   <li>{@link #announce} has each registry read the source again, which calls {@link #snapshot}.
 *   <li>The {@link CommitFilter} makes a {@link CommitSource} of it, which the registry loads, or which {@link #submit} hands to
 *       the review.
 *   <li>{@link GitCache} saves what is then served, for the next start.
 * </ol>
 */
public final class GitFollower implements GitSource {

    private final GitSettings settings;
    private final Remote remote;
    private final CommitFilter filter;
    private final ReplacedStores replaced;
    private final @Nullable GitCache cache;
    private final Poll fetches;
    private final Poll saves;

    /** One for each open registry that has this source. */
    private final List<SourceContext> followers = new CopyOnWriteArrayList<>();

    private final Object fetchLock = new Object();

    /** The commits from the cache that the registry is yet to be shown. */
    private final Queue<Commit> restored = new ConcurrentLinkedQueue<>();

    private volatile @Nullable Commit commit;

    private final Map<SourceContext, Consumer<SkillSource>> reviews = new ConcurrentHashMap<>();

    /** Keeps a poll and a webhook from submitting their commits in the wrong order, which would read as a revert. */
    private final Object submitLock = new Object();

    /** The last commit that the registries have read to the end. */
    private volatile @Nullable Commit announced;

    /** Whether the first commit has been looked for, and whether it was then found in the cache. */
    private volatile boolean started;

    private volatile boolean fromCache;
    private volatile long fetchesBegun;
    private volatile @Nullable Future<?> runningFetch;

    public GitFollower(GitSettings given) {
        this.settings = given.copy();
        this.remote = new Remote(settings);
        this.filter = new CommitFilter(settings);
        this.replaced = new ReplacedStores(settings);
        this.cache = settings.cacheDir == null ? null : new GitCache(settings.cacheDir, settings);
        this.fetches = new Poll(location().toString(), settings.pollInterval, 8, settings.clock);
        this.saves = Poll.onDemand("cache of " + location(), settings.clock);
        fetches.allow(settings.timeout);
    }

    @Override
    public SkillSource snapshot() {
        SourceContext.followIfRead(this);
        // After the registries have closed, their skills are still read, and that must not fetch.
        if (commit == null || !followers.isEmpty()) {
            start();
        }
        return settings.review == null ? offered() : new CommitSource(settings, null, null, null);
    }

    private CommitSource offered() {
        List<GitFollower> others =
                scope() == SkillScope.TENANT ? List.of() : others(true).toList();
        others.forEach(GitFollower::start);
        Supplier<@Nullable LoadSettings> load = () -> followers.stream()
                .findFirst()
                .map(context -> context.registry().settings().load())
                .orElse(null);
        return filter.apply(
                () -> commit,
                () -> others.stream()
                        .map(other -> new CommitFilter.Fetched(other.settings, other.commit))
                        .toList(),
                load);
    }

    /** Returns the registries' git sources for tenants, or their shared ones. */
    private Stream<GitFollower> others(boolean forTenants) {
        return followers.stream()
                .flatMap(SourceContext::allSources)
                .flatMap(source -> source instanceof GitFollower git && (git.scope() == SkillScope.TENANT) == forTenants
                        ? Stream.of(git)
                        : Stream.empty())
                .distinct();
    }

    /** Has the registries reload this source. For tenants, the shared sources go first, since its commit decides what they may show. */
    private void announce(Cause cause) {
        Commit now = commit;
        if (scope() == SkillScope.TENANT) {
            others(false)
                    .flatMap(shared -> shared.followers.stream())
                    .forEach(context -> context.changed(cause, tenant -> true));
        }
        followers.forEach(context -> context.changed(cause, tenant -> true));
        announced = now;
    }

    /** Hands the commit to the review of each registry, which makes pending versions of the skills that changed. */
    private void submit() {
        synchronized (submitLock) {
            if (commit != null && !reviews.isEmpty()) {
                CommitSource offered = offered();
                reviews.values().forEach(review -> review.accept(offered));
            }
        }
    }

    /** Takes the first commit from the cache, or else waits for the remote. */
    private void start() {
        if (!started) {
            synchronized (fetchLock) {
                if (!started) {
                    Optional<CacheFile.Content> content =
                            cache == null || commit != null ? Optional.empty() : cache.restore();
                    content.ifPresentOrElse(
                            found -> {
                                restored.addAll(found.commits());
                                commit = restored.remove();
                                fetches.succeeded(found.fetched());
                            },
                            this::fetch);
                    fromCache = content.isPresent();
                    started = true;
                }
            }
        }
    }

    @Override
    public Subscription follow(Context given) {
        SourceContext context = SourceContext.join(this);
        followers.add(context);
        filter.reset();
        try {
            boolean forTenants = scope() == SkillScope.TENANT;
            others(!forTenants)
                    .forEach(other -> (forTenants ? other.filter.apartFrom(settings) : filter.apartFrom(other.settings))
                            .checkApart());
        } catch (IllegalArgumentException e) {
            followers.remove(context);
            throw e;
        }
        if (settings.review != null) {
            reviews.put(context, context.review("git:" + settings.review, settings.names::allows));
        }
        AtomicReference<Subscription> polling = new AtomicReference<>(() -> {});
        context.start(fetches, () -> {
            start();
            // The registry loads the cached commits in order, which gives each broken skill its last good version.
            for (Commit next; (next = restored.poll()) != null; ) {
                commit = next;
                announce(Cause.BACKGROUND);
            }
            submit();
            saveSoon();
            polling.set(fetches.repeat(workers(), "skills-git", fromCache, () -> update(Cause.BACKGROUND)));
            return requireNonNull(polling.get());
        });
        return () -> {
            followers.remove(context);
            reviews.remove(context);
            if (followers.isEmpty()) {
                Optional.ofNullable(runningFetch).ifPresent(fetch -> fetch.cancel(true));
            }
            requireNonNull(polling.get()).close();
            // A registry that is given this source later starts with a fetch.
            started &= !followers.isEmpty();
            if (cache != null && restored.isEmpty()) {
                cache.save(context.registry(), fetches.status());
            }
        };
    }

    private Workers workers() {
        return followers.stream()
                .map(each -> each.registry().settings().workers())
                .findFirst()
                .orElseGet(() -> new Workers(null, null));
    }

    @Override
    public void refresh() {
        update(Cause.CALLER);
    }

    private void update(Cause cause) {
        long before = fetchesBegun;
        if (cause == Cause.BACKGROUND && followers.isEmpty()) {
            return;
        }
        start();
        replaced.closeUnused(
                () -> requireNonNull(commit).blobs(),
                followers.stream().flatMap(context -> context.registry().listingsInUse()));
        synchronized (fetchLock) {
            // If another fetch began while this call waited for the lock, it has seen what this one would see.
            if (fetchesBegun == before) {
                restored.clear();
                fetch();
            }
        }
        // The caller waits for the registry also if a poll has only just fetched the commit.
        if (!Objects.equals(announced, commit)) {
            announce(cause);
        }
        if (fetches.failure().isEmpty()) {
            submit();
        }
        saveSoon();
    }

    private void saveSoon() {
        GitCache into = cache;
        if (into != null) {
            followers.stream()
                    .limit(1)
                    .forEach(context -> saves.runSoon(workers(), "skills-git-cache", () -> {
                        if (followers.contains(context)) {
                            into.save(context.registry(), fetches.status());
                        }
                    }));
        }
    }

    /** Fetches on another thread, because only that bounds the wait for a server that sends slowly. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock counts.
    private void fetch() {
        fetchesBegun++;
        Commit last = commit;
        Future<Commit> task = workers().submit("skills-git-fetch", () -> remote.fetch(last));
        runningFetch = task;
        try {
            Commit fetched = Workers.await(task, settings.timeout);
            if (cache != null && !fetched.equals(last)) {
                cache.add(fetched);
            }
            commit = fetched;
            if (last != null && !last.blobs().equals(fetched.blobs())) {
                replaced.add(last.blobs());
            }
            fetches.succeeded();
        } catch (ExecutionException e) {
            fetches.failed(remote.describe(Objects.requireNonNullElse(e.getCause(), e)), null);
        } catch (TimeoutException e) {
            fetches.failed("it took longer than the timeout of " + settings.timeout.toMillis() + " ms", null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            fetches.failed("the fetch was interrupted", null);
        } catch (CancellationException ignored) {
            // The last registry has closed.
        } finally {
            runningFetch = null;
        }
    }

    @Override
    public List<Problem> problems() {
        Commit served = commit;
        List<Problem> problems = new ArrayList<>(
                served == null ? List.of() : new CommitSource(settings, served, null, null).rootProblems());
        problems.addAll(filter.problems());
        boolean reviewed = settings.review != null;
        fetches.failure()
                .ifPresent(why -> problems.add(Problem.of(
                        served == null && !reviewed ? Problem.Severity.ERROR : Problem.Severity.WARNING,
                        location(),
                        0,
                        "The repository cannot be fetched (" + why + "). "
                                + (reviewed
                                        ? "What was released keeps serving."
                                        : served == null
                                                ? "Its skills are missing until it can."
                                                : "Commit " + served.id() + " keeps serving until it can."))));
        Optional.ofNullable(cache).flatMap(GitCache::problem).ifPresent(problems::add);
        return problems;
    }

    @Override
    public Map<String, String> status() {
        RegistryStatus.Poll poll = fetches.status();
        Map<String, String> status = new LinkedHashMap<>(Map.of("ref", settings.ref));
        Optional.ofNullable(commit).ifPresent(served -> status.put("commit", served.id()));
        poll.lastSuccess().ifPresent(time -> {
            status.put("lastFetch", time.toString());
            status.put(
                    "age",
                    Duration.between(time, settings.clock.instant())
                            .truncatedTo(ChronoUnit.SECONDS)
                            .toString());
        });
        poll.lastFailure().ifPresent(last -> status.put("lastFailure", last.time() + ": " + last.reason()));
        poll.failure().ifPresent(why -> status.put("failure", why));
        return Collections.unmodifiableMap(status);
    }

    // A registry reads the snapshot. These are for a decorator that does not pass that call on.

    @Override
    public Map<String, String> list() throws IOException {
        return snapshot().list();
    }

    @Override
    public InputStream open(String path) throws IOException {
        return snapshot().open(path);
    }

    @Override
    public boolean isExecutable(String path) {
        return snapshot().isExecutable(path);
    }

    @Override
    public String versionOf(String skillFile) {
        return snapshot().versionOf(skillFile);
    }

    @Override
    public Optional<SkillSource> forTenant(String tenant) {
        return snapshot().forTenant(tenant);
    }

    @Override
    public SkillScope scope() {
        return settings.scope;
    }

    @Override
    public Trust trust() {
        return settings.trusted ? Trust.ALLOWED : Trust.NONE;
    }

    @Override
    public URI location() {
        return settings.locate("");
    }
}
