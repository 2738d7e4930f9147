package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.Subscription;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.text.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source's place in one registry: what it may ask of the registry, and what the registry asks of it.
 *
 * <p>A user may wrap git or the repository in a decorator that passes on only {@code list} and {@code open}. While the
 * registry calls a source, the thread therefore carries this context, and the wrapped source finds it there through
 * {@link #join} and {@link #followIfRead}.
 */
public final class SourceContext implements SkillSource.Context {

    private final LiveRegistry registry;
    private final Root root;

    /** The root's source, and then those that have made themselves known behind it. */
    private final CopyOnWriteArrayList<SkillSource> sources = new CopyOnWriteArrayList<>();

    private final List<Poll> polls = new CopyOnWriteArrayList<>();

    /** Those of the polls that {@link #poll} made, whose failures the source does not report itself. */
    private final List<Poll> checks = new CopyOnWriteArrayList<>();

    private volatile Reviewer.@Nullable Review review;
    private volatile String publisher = "";

    SourceContext(LiveRegistry registry, Root root) {
        this.registry = registry;
        this.root = root;
        root.attach(this);
    }

    void follow(SkillSource source) {
        sources.addIfAbsent(source);
        registry.closeLater(root.call(() -> source.follow(this)));
    }

    /** Returns the context that a source is being given, which from now on asks that source even behind a decorator. */
    public static SourceContext join(SkillSource source) {
        SourceContext context = (SourceContext)
                Root.callingContext().orElseThrow(() -> new IllegalStateException("Only a registry calls follow"));
        context.sources.addIfAbsent(source);
        return context;
    }

    /** Has a source followed, if a registry is reading it behind a decorator that has not passed that call on. */
    public static void followIfRead(SkillSource source) {
        if (Root.callingContext().orElse(null) instanceof SourceContext context
                && context.sources.addIfAbsent(source)) {
            context.follow(source);
        }
    }

    public LiveRegistry registry() {
        return registry;
    }

    /** Returns the sources of all the registry's roots. */
    public Stream<SkillSource> allSources() {
        return registry.context.sources().stream().flatMap(context -> context.sources.stream());
    }

    @Override
    public void changed() {
        registry.afterStart(() -> changed(Cause.CALLER, tenant -> true), Runnable::run);
    }

    /** Has the source read again, for the tenants that pass the test. Returns those that were too slow to be served yet. */
    public Set<String> changed(Cause cause, Predicate<String> tenants) {
        return registry.reloader.reload(root::equals, tenants, cause, true);
    }

    @Override
    public void poll(Duration interval, Callable<Boolean> hasChanged) {
        if (interval.isNegative() || interval.isZero()) {
            throw new IllegalArgumentException("The interval must be above zero");
        }
        Poll poll = new Poll(
                root.location().toString(), interval, 8, registry.settings().clock());
        checks.add(poll);
        // A check reports a change once, so a read of it that failed has to be remembered.
        AtomicBoolean unread = new AtomicBoolean();
        start(
                poll,
                () -> poll.repeat(registry.settings().workers(), "skills-source", false, () -> {
                    try {
                        if (hasChanged.call() || unread.get()) {
                            unread.set(true);
                            changed(Cause.BACKGROUND, tenant -> true);
                            unread.set(registry.reloader.isFailing());
                        }
                        poll.succeeded();
                    } catch (Exception e) {
                        poll.failed(Text.reason(e), e);
                    }
                }));
    }

    @Override
    public Consumer<SkillSource> review(String publisher, Predicate<String> allowed) {
        this.publisher = publisher;

        // The repository may be added after this source.
        registry.afterStart(() -> openReview(allowed), Runnable::run);
        return content -> registry.afterStart(() -> openReview(allowed).accept(content), Runnable::run);
    }

    private synchronized Reviewer.Review openReview(Predicate<String> allowed) {
        if (review == null) {
            review = allSources()
                    .filter(source ->
                            source instanceof Reviewer && (source.scope() == SkillScope.TENANT) == isForTenants())
                    .findFirst()
                    .map(source -> ((Reviewer) source).review(publisher, sources.get(0), allowed))
                    .orElseThrow(() -> new IllegalStateException("The review of " + publisher
                            + " needs a repository. Set skills.repository.type, or add a SkillRepository's "
                            + (isForTenants() ? "tenantSource()" : "source()") + " to the registry."));
        }
        return review;
    }

    /** Returns the publishers of a registry's trusted sources under review. */
    public static Set<String> trustedPublishers(LiveRegistry registry) {
        return registry.context.sources().stream()
                .filter(other ->
                        !other.publisher.isEmpty() && other.sources.get(0).trust() != SkillSource.Trust.NONE)
                .map(other -> other.publisher)
                .collect(Collectors.toSet());
    }

    /** Shows a poll in the status, starts it once the registry has loaded, and ends it when the registry closes. */
    public void start(Poll poll, Supplier<Subscription> start) {
        polls.add(poll);
        // A source that is first found in the middle of a read must not reload under that read's locks.
        registry.afterStart(
                () -> registry.closeLater(start.get()),
                work -> registry.settings().workers().start("skills-source", work));
    }

    void refresh() {
        for (SkillSource source : sources) {
            try {
                source.refresh();
            } catch (RuntimeException e) {
                RegistryLog.failure(location(), "could not be refreshed", e);
            }
        }
    }

    boolean isForTenants() {
        return root.scope() == SkillScope.TENANT;
    }

    String location() {
        return sources.get(sources.size() - 1).location().toString();
    }

    List<RegistryStatus.Poll> polls() {
        return polls.stream().map(Poll::status).toList();
    }

    Map<String, String> status() {
        Map<String, String> status = new LinkedHashMap<>();
        try {
            sources.forEach(source -> status.putAll(source.status()));
        } catch (RuntimeException e) {
            status.put("failure", Text.reason(e));
        }
        return Collections.unmodifiableMap(status);
    }

    Set<Problem> problems() {
        Set<Problem> problems = new HashSet<>();
        Consumer<String> failed = why -> problems.add(Problem.of(
                Problem.Severity.WARNING,
                root.location(),
                0,
                "The source cannot be checked for changes (" + why + "). Its skills stay as they are until it can."));
        checks.forEach(check -> check.failure().ifPresent(failed));
        try {
            sources.forEach(source -> problems.addAll(source.problems()));
            Optional.ofNullable(review).ifPresent(open -> problems.addAll(open.problems()));
        } catch (RuntimeException e) {
            failed.accept(Text.reason(e));
        }
        return problems;
    }
}
