package io.skillregistry.internal.registry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillDisabledException;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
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
    record Context(SkillSearch search, Pins pins, Settings settings, TenantErasure erasure) {}

    /** Whose view it is, which decides the staged versions that it gets. The overlay of a trial takes their place. */
    record Audience(@Nullable String tenant, @Nullable Overlay trial) {
        Overlay overlay(TenantCatalog catalog, @Nullable String conversation) {
            return trial != null ? trial : Overlay.staged(catalog, tenant, conversation);
        }
    }

    /** Gives the latest snapshot, with no overlay. */
    final Supplier<Snapshot> plain;

    final Audience audience;
    final Supplier<List<Problem>> storeProblems;
    final Context context;

    LiveView(Supplier<Snapshot> plain, Supplier<List<Problem>> storeProblems, Context context, Audience audience) {
        this.plain = plain;
        this.audience = audience;
        this.storeProblems = storeProblems;
        this.context = context;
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
        Snapshot latest = plain.get();
        return latest.with(audience.overlay(latest.catalog(), null));
    }

    /** Returns a view of what a function makes of this one's snapshots. */
    SkillView narrow(UnaryOperator<Snapshot> change) {
        return new LiveView(() -> change.apply(plain.get()), storeProblems, context, audience);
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
        List<Problem> problems = new ArrayList<>(snapshot.isFiltered() ? List.of() : storeProblems.get());
        if (problems.isEmpty()) {
            return snapshot.problems();
        }
        problems.addAll(snapshot.problems());
        return Snapshot.sorted(problems);
    }

    @Override
    public String promptSection() {
        return snapshot().prompts(context.search()).section();
    }

    @Override
    public SkillListing listing(String query) {
        return snapshot().prompts(context.search()).listing(query);
    }

    @Override
    public boolean exceedsBudget() {
        return snapshot().prompts(context.search()).exceedsBudget();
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
        context.search().awaitIndexes(snapshot());
        return rank(query, limit).stream().map(SkillMatch::skill).toList();
    }

    @Override
    public List<SkillMatch> rank(String query, int limit) {
        return context.search().rank(snapshot(), query, limit, /* useRanker= */ true);
    }

    /**
     * Searches for a chat. It does not wait for an index that is being built. Nor does it ask the {@code SkillRanker},
     * because a request may do that only once, and has done it for the list of skills.
     */
    public static List<Skill> searchForChat(SkillView view, String query, int limit) {
        LiveView live = unwrap(view);
        return live.context.search().rank(live.snapshot(), query, limit, /* useRanker= */ false).stream()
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
