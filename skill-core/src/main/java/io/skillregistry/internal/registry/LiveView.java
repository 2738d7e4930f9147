package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillDisabledException;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.internal.prompt.Invocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A live view: each read takes the latest snapshot once, and answers from that alone. */
public class LiveView implements SkillView {

    /** What all the views of one registry share. */
    record Context(
            Settings settings,
            Snapshots snapshots,
            StoreAccess store,
            List<SourceContext> sources,
            TenantErasure erasure) {}

    final Context context;

    /** A tenant's scope, or the project's in a view of the shared skills. */
    final StateScope scope;

    /** What a {@link Trial} serves in place of the staged versions. */
    final @Nullable Overlay trial;

    /** Each gives the latest snapshot: without the staged versions or the trial, and with them. */
    final Supplier<Snapshot> plain;

    private final Supplier<Snapshot> overlaid;

    /** Makes the view of all that a scope has. */
    LiveView(Context context, StateScope scope) {
        this(context, scope, null, () -> context.snapshots().at(scope), () -> {
            Snapshot latest = context.snapshots().at(scope);
            return latest.with(Overlay.staged(latest.catalog(), scope, null));
        });
    }

    LiveView(
            Context context,
            StateScope scope,
            @Nullable Overlay trial,
            Supplier<Snapshot> plain,
            Supplier<Snapshot> overlaid) {
        this.context = context;
        this.scope = scope;
        this.trial = trial;
        this.plain = plain;
        this.overlaid = overlaid;
    }

    /**
     * Returns the implementation behind a view. The registry bean may be a proxy, so that is asked for a filtered view
     * that hides nothing, which is always a {@code LiveView}.
     */
    static LiveView unwrap(SkillView view) {
        return view instanceof LiveView live ? live : (LiveView) view.filter(skill -> true);
    }

    /** Returns the limit skills.limits.arguments, for a caller that must refuse long text before it copies it. */
    public int maxArgumentsLength() {
        return context.settings().load().maxArgumentsLength();
    }

    Snapshot snapshot() {
        return overlaid.get();
    }

    LiveView withTrial(Overlay overlay) {
        return new LiveView(context, scope, overlay, plain, () -> plain.get().with(overlay));
    }

    /** Returns a view of what a function makes of this one's snapshots. */
    private SkillView narrow(UnaryOperator<Snapshot> change) {
        return new LiveView(context, scope, trial, () -> change.apply(plain.get()), () -> change.apply(overlaid.get()));
    }

    @Override
    public Optional<Skill> get(String fullName) {
        return Optional.ofNullable(snapshot().get(fullName));
    }

    @Override
    public Optional<Skill> findByPartialName(String name) {
        return Optional.ofNullable(snapshot().find(name));
    }

    @Override
    public Skill require(String name) {
        return snapshot().require(name);
    }

    @Override
    public List<Skill> list() {
        return snapshot().list();
    }

    @Override
    public List<Skill> listEnabled() {
        return snapshot().enabled();
    }

    @Override
    public List<Skill> listActive() {
        return snapshot().active();
    }

    @Override
    public List<Skill> commands() {
        return snapshot().commands();
    }

    @Override
    public int count() {
        return snapshot().count();
    }

    @Override
    public boolean isEnabled(String fullName) {
        Skill skill = snapshot().get(fullName);
        return skill != null && skill.state() != SkillState.DISABLE;
    }

    @Override
    public List<Problem> problems() {
        Snapshot snapshot = snapshot();
        // These change without a new snapshot. Those of a tenants' source may name any tenant.
        List<Problem> problems = new ArrayList<>(snapshot.list().stream()
                .flatMap(skill -> skill.definition().invisibleTextRead())
                .distinct()
                .toList());
        if (snapshot.visible() == null) {
            problems.addAll(context.store().problems(scope));
            context.sources().stream()
                    .filter(source -> scope.tenantId().isEmpty() || !source.isForTenants())
                    .forEach(source -> problems.addAll(source.problems()));
        }

        if (problems.isEmpty()) {
            return snapshot.problems();
        }
        problems.addAll(snapshot.problems());
        return Snapshot.sorted(problems);
    }

    private SkillSearch search() {
        return context.snapshots().search;
    }

    @Override
    public String promptSection() {
        return snapshot().prompts(search()).section();
    }

    @Override
    public SkillListing listing(String query) {
        return snapshot().prompts(search()).listing(query);
    }

    @Override
    public boolean exceedsBudget() {
        return snapshot().prompts(search()).exceedsBudget();
    }

    @Override
    public String skillInvocationPrompt(String name, String arguments) {
        Skill skill = require(name);
        if (skill.state() == SkillState.DISABLE) {
            throw new SkillDisabledException(skill.fullName());
        }
        return Invocation.of(skill.definition(), arguments).text();
    }

    @Override
    public List<Skill> search(String query, int limit) {
        search().awaitIndexes(snapshot());
        return rank(query, limit).stream().map(SkillMatch::skill).toList();
    }

    @Override
    public List<SkillMatch> rank(String query, int limit) {
        return search().rank(snapshot(), query, limit, /* useRanker= */ true);
    }

    /**
     * Searches for a chat. It does not wait for an index that is being built. Nor does it ask the {@code SkillRanker},
     * because a request may do that only once, and has done it for the list of skills.
     */
    public static List<Skill> searchForChat(SkillView view, String query, int limit) {
        LiveView live = unwrap(view);
        return live.search().rank(live.snapshot(), query, limit, /* useRanker= */ false).stream()
                .map(SkillMatch::skill)
                .toList();
    }

    @Override
    public SkillView filter(Predicate<Skill> visible) {
        requireNonNull(visible);
        return narrow(snapshot -> snapshot.filter(visible));
    }

    @Override
    public SkillView forModel() {
        return narrow(Snapshot::forModel);
    }
}
