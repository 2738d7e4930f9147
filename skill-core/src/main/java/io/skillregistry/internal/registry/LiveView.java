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

/** A live view: each read takes the latest snapshot once, and answers from that alone. */
public class LiveView implements SkillView {

    /** What all the views of one registry share. */
    record Context(SkillSearch search, Pins pins, int maxArgumentsLength) {}

    private final Supplier<Snapshot> latest;
    private final Supplier<List<Problem>> storeProblems;
    final Context context;

    LiveView(Supplier<Snapshot> latest, Supplier<List<Problem>> storeProblems, Context context) {
        this.latest = latest;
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
        return context.maxArgumentsLength();
    }

    Snapshot snapshot() {
        return latest.get();
    }

    /** Returns a view that keeps the skills as they are now, under whatever states are the latest. */
    PinnedView pin() {
        Pins.Pin pin = context.pins().add(latest.get().catalog());
        return new PinnedView(() -> pin.apply(latest.get()), storeProblems, context, pin::release);
    }

    @Override
    public Optional<Skill> get(String fullName) {
        return Optional.ofNullable(latest.get().get(fullName));
    }

    @Override
    public Optional<Skill> findByPartialName(String name) {
        return Optional.ofNullable(latest.get().find(name));
    }

    @Override
    public Skill require(String name) {
        return latest.get().require(name);
    }

    @Override
    public List<Skill> list() {
        return latest.get().list();
    }

    @Override
    public List<Skill> listEnabled() {
        return latest.get().enabled();
    }

    @Override
    public List<Skill> listActive() {
        return latest.get().active();
    }

    @Override
    public List<Skill> commands() {
        return latest.get().commands();
    }

    @Override
    public int count() {
        return latest.get().count();
    }

    @Override
    public boolean isEnabled(String fullName) {
        Skill skill = latest.get().get(fullName);
        return skill != null && skill.state() != SkillState.DISABLE;
    }

    @Override
    public List<Problem> problems() {
        Snapshot snapshot = latest.get();
        List<Problem> problems = new ArrayList<>(snapshot.isFiltered() ? List.of() : storeProblems.get());
        if (problems.isEmpty()) {
            return snapshot.problems();
        }
        problems.addAll(snapshot.problems());
        return Snapshot.sorted(problems);
    }

    @Override
    public String promptSection() {
        return latest.get().prompts(context.search()).section();
    }

    @Override
    public SkillListing listing(String query) {
        return latest.get().prompts(context.search()).listing(query);
    }

    @Override
    public boolean exceedsBudget() {
        return latest.get().prompts(context.search()).exceedsBudget();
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
        context.search().awaitIndexes(latest.get());
        return rank(query, limit).stream().map(SkillMatch::skill).toList();
    }

    @Override
    public List<SkillMatch> rank(String query, int limit) {
        return context.search().rank(latest.get(), query, limit, /* useRanker= */ true);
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
        return new LiveView(() -> latest.get().filter(visible), storeProblems, context);
    }

    @Override
    public SkillView forModel() {
        return new LiveView(() -> latest.get().forModel(), storeProblems, context);
    }
}
