package io.skillregistry;

import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.registry.ApiAccess;
import io.skillregistry.internal.registry.StatusReport;
import io.skillregistry.internal.state.States;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens this package's hidden constructors to the registry's implementation. */
final class PackageAccess extends ApiAccess {

    @Override
    public Skill skill(Definition definition, SkillState state) {
        return new Skill(definition, state);
    }

    @Override
    public Definition definition(Skill skill) {
        return skill.definition();
    }

    @Override
    public Explanation explanation(
            Skill skill, Map<String, SkillState> layers, String decidedBy, String pattern, List<Skill> overridden) {
        return new Explanation(skill, layers, decidedBy, pattern, overridden);
    }

    @Override
    public StateChange stateChange(States.Step step, SkillState previous, SkillState current, StateScope scope) {
        return new StateChange(step.name(), previous, current, scope, step.actor(), step.time(), step.remote());
    }

    @Override
    public CatalogChange catalogChange(Catalog.Difference difference, @Nullable String tenant) {
        return new CatalogChange(difference, tenant);
    }

    @Override
    public StateChange merge(StateChange earlier, StateChange later) {
        return new StateChange(
                later.name(),
                earlier.previous(),
                later.current(),
                later.scope(),
                later.actor(),
                later.time(),
                later.remote());
    }

    @Override
    public RegistryStatus status(StatusReport report) {
        return new RegistryStatus(report);
    }

    @Override
    public AmbiguousSkillException ambiguous(String name, List<String> candidates) {
        return new AmbiguousSkillException(name, candidates);
    }

    @Override
    public SkillNotFoundException notFound(String name, List<String> suggestions) {
        return new SkillNotFoundException(name, suggestions);
    }

    @Override
    public SkillDisabledException disabled(String fullName) {
        return new SkillDisabledException(fullName);
    }
}
