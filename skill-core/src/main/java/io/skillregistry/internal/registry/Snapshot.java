package io.skillregistry.internal.registry;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Explanation;
import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillState;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.NearNames;
import io.skillregistry.internal.load.SkillLayers;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.state.Layers;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one view holds at one moment. Immutable. Making one costs the same for any number of skills: each list is worked
 * out on first use, with no lock, so that two threads may both do it and get the same.
 */
final class Snapshot {

    private final ViewCatalog catalog;
    private final Layers layers;
    private final @Nullable Predicate<Skill> visible;

    /** The same without its overlay, if it has one. Its lists are patched, and not made again for each request. */
    private final @Nullable Snapshot plain;

    private final Lazy<List<Skill>> all = new Lazy<>();
    private final Lazy<List<Skill>> enabled = new Lazy<>();
    private final Lazy<List<Skill>> active = new Lazy<>();
    private final Lazy<List<Skill>> commands = new Lazy<>();
    private final Lazy<List<Problem>> problems = new Lazy<>();
    private final Lazy<Snapshot> forModel = new Lazy<>();
    private final Lazy<PromptSections> prompts = new Lazy<>();

    /** A value that is worked out on first use. */
    private final class Lazy<T> {

        private volatile Supplier<@Nullable T> kept = () -> null;

        T get(Function<Snapshot, T> make) {
            T known = kept.get();
            if (known != null) {
                return known;
            }
            T made = make.apply(Snapshot.this);
            // A tenant's lists are as long as the shared catalog. Hundreds of tenants must not each keep theirs.
            if (made instanceof List && plain == null && isTenants()) {
                Reference<T> weak = new WeakReference<>(made);
                kept = () -> weak.get();
            } else {
                kept = () -> made;
            }
            return made;
        }
    }

    Snapshot(ViewCatalog catalog, Layers layers, @Nullable Predicate<Skill> visible) {
        this(catalog, layers, visible, null);
    }

    private Snapshot(ViewCatalog catalog, Layers layers, @Nullable Predicate<Skill> visible, @Nullable Snapshot plain) {
        this.plain = plain;
        this.catalog = catalog;
        this.layers = layers;
        this.visible = visible;
    }

    ViewCatalog catalog() {
        return catalog;
    }

    Layers layers() {
        return layers;
    }

    private boolean isTenants() {
        return !layers.tenant().isEmpty() || !catalog.own().equals(Catalog.EMPTY);
    }

    /** Returns the test that a skill must pass to be in this view; null if there is none. */
    @Nullable
    Predicate<Skill> visible() {
        return visible;
    }

    Snapshot filter(Predicate<Skill> test) {
        return plain != null
                ? plain.filter(test).with(catalog.overlay())
                : new Snapshot(catalog, layers, visible == null ? test : visible.and(test));
    }

    /** Returns this snapshot, which has no overlay yet, with one. */
    Snapshot with(Overlay overlay) {
        return overlay.isEmpty()
                ? this
                : new Snapshot(catalog.with(overlay), layers, visible, overlay.mask() == null ? this : null);
    }

    @Nullable
    Snapshot plain() {
        return plain;
    }

    /** Returns the same states and filter over other definitions. */
    Snapshot with(ViewCatalog other) {
        return new Snapshot(other, layers, visible);
    }

    Snapshot forModel() {
        return forModel.get(self -> plain != null
                ? plain.forModel().with(catalog.overlay())
                : self.filter(skill -> skill.state() == SkillState.ACTIVE));
    }

    PromptSections prompts(SkillSearch search) {
        return prompts.get(self -> new PromptSections(self, search));
    }

    /** Returns the skill in its state, or null if this view does not show it. */
    @Nullable
    Skill skill(@Nullable Definition definition) {
        if (definition == null) {
            return null;
        }
        UnaryOperator<Definition> mask = catalog.overlay().mask();
        Skill skill = new Skill(mask == null ? definition : mask.apply(definition), catalog.state(definition, layers));
        return visible == null || visible.test(skill) ? skill : null;
    }

    @Nullable
    Skill get(String fullName) {
        return skill(catalog.get(fullName));
    }

    @Nullable
    Skill find(String name) {
        Skill found = get(name);
        for (int step = 0; found == null && step < Catalog.PARTIAL_STEPS; step++) {
            List<Skill> matches = skills(catalog.byPartialName(step, name));
            if (matches.size() > 1) {
                throw new AmbiguousSkillException(name, names(matches));
            }
            found = matches.isEmpty() ? null : matches.get(0);
        }
        return found;
    }

    Skill require(String name) {
        Skill found = find(name);
        if (found == null) {
            throw new SkillNotFoundException(name, NearNames.of(name, names(list())));
        }
        return found;
    }

    /** Like {@link #require}, but also finds by its full name a skill that is staged and has no released version. */
    Skill requireOrStaged(String name) {
        Skill staged = skill(catalog.getOrStaged(name));
        return staged != null ? staged : require(name);
    }

    List<Skill> skills(List<Definition> definitions) {
        List<Skill> skills = new ArrayList<>(definitions.size());
        for (Definition definition : definitions) {
            Skill skill = skill(definition);
            if (skill != null) {
                skills.add(skill);
            }
        }
        return List.copyOf(skills);
    }

    private static List<String> names(List<Skill> skills) {
        return skills.stream().map(Skill::fullName).toList();
    }

    List<Skill> list() {
        return all.get(self -> plain != null ? select(Snapshot::list, skill -> true) : skills(catalog.all()));
    }

    /** Works out one of its lists: those of its skills that pass a test. */
    private List<Skill> select(Function<Snapshot, List<Skill>> list, Predicate<Skill> test) {
        return plain == null
                ? list().stream().filter(test).toList()
                : catalog.overlay()
                        .patch(
                                list.apply(plain),
                                Skill::fullName,
                                name -> Optional.ofNullable(get(name))
                                        .filter(test)
                                        .orElse(null));
    }

    int count() {
        return visible == null ? catalog.all().size() : list().size();
    }

    List<Skill> enabled() {
        return enabled.get(self -> select(Snapshot::enabled, skill -> skill.state() != SkillState.DISABLE));
    }

    List<Skill> active() {
        return active.get(self -> select(Snapshot::active, skill -> skill.state() == SkillState.ACTIVE));
    }

    List<Skill> commands() {
        return commands.get(self ->
                select(Snapshot::commands, skill -> skill.state() != SkillState.DISABLE && skill.userInvocable()));
    }

    /** Returns the problems of the skills and roots; those of the store change without a new snapshot. */
    List<Problem> problems() {
        return problems.get(Snapshot::findProblems);
    }

    private List<Problem> findProblems() {
        Predicate<Definition> shown =
                visible == null ? null : definition -> catalog.holds(definition) && skill(definition) != null;
        List<Problem> found = new ArrayList<>(catalog.shared().problems(shown));
        found.addAll(catalog.own().problems(shown));
        if (visible == null && !layers.defaults().rules().isEmpty()) {
            found.addAll(layers.defaults().unmatched(names(list())));
            catalog.all().stream()
                    .filter(skill -> SkillLayers.withheld(skill, layers.defaults()))
                    .forEach(skill -> {
                        Problem note = Problem.of(
                                Problem.Severity.INFO,
                                skill.folder().location(),
                                skill.header().nameLine(),
                                skill.whyNoGrants().orElse(""));
                        found.remove(note);
                        found.add(Problem.of(Problem.Severity.WARNING, note.location(), note.line(), note.message()));
                    });
        }
        if (catalog.shared().hasLostNames() || catalog.own().hasLostNames()) {
            catalog.all().stream()
                    .filter(skill -> catalog.isBehindBrokenOverride(skill) && skill(skill) != null)
                    .forEach(
                            skill -> found.add(
                                    Problem.of(
                                            Problem.Severity.INFO,
                                            skill.folder().location(),
                                            0,
                                            "A broken file may have overridden this skill, so it is kept from the model. Mend or remove that file.")));
        }
        return sorted(found);
    }

    static List<Problem> sorted(List<Problem> problems) {
        problems.sort(Comparator.comparing(Problem::severity)
                .reversed()
                .thenComparing(problem -> problem.location().toString())
                .thenComparingInt(Problem::line)
                .thenComparing(Problem::message));
        return List.copyOf(problems);
    }

    Explanation explain(String name) {
        Skill skill = requireOrStaged(name);
        String fullName = skill.fullName();
        Definition definition = skill.definition();
        Layers own = catalog.layersOf(definition, layers);
        Defaults.Rule rule = own.defaults().match(fullName);
        boolean modelInvocable = catalog.isModelInvocable(definition);
        return new Explanation(
                skill,
                Collections.unmodifiableMap(own.values(fullName)),
                own.decidedBy(fullName, modelInvocable),
                rule == null ? "" : rule.pattern(),
                catalog.overridden(fullName).stream()
                        .map(lost -> new Skill(lost, SkillState.DISABLE))
                        .toList());
    }
}
