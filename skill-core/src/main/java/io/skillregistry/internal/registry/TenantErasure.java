package io.skillregistry.internal.registry;

import io.skillregistry.SkillException;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.TenantEraser.Part;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Erases a tenant from one registry and from all that is built on it.
 *
 * <p>The first step stores a mark among the tenant's states, and the last removes it. Each step between them can be done
 * twice, so a replica that finds a mark at its start does them all again. That needs no more than any state store has.
 */
public final class TenantErasure {

    /** It has the form of a folder mark, so it causes no event. */
    private static final String MARK = OffSwitches.mark("(erasing)", "tenant");

    final Dependents dependents = new Dependents();
    private final Settings settings;
    private final RegistryWriter writer;
    private final List<Part> added = new CopyOnWriteArrayList<>();
    private volatile @Nullable Part repository;

    TenantErasure(Settings settings, RegistryWriter writer) {
        this.settings = settings;
        this.writer = writer;
    }

    /** Returns that of a view's registry; empty for a mock, with which an application's tests must still start. */
    public static Optional<TenantErasure> of(SkillView view) {
        return (view instanceof LiveView ? view : view.filter(skill -> true)) instanceof LiveView live
                ? Optional.of(live.context.erasure())
                : Optional.empty();
    }

    public void add(Part part) {
        added.add(part);
    }

    /** Sets what erases the tenant's versions. It also has every other replica call {@link #erasedElsewhere}. */
    public void setRepository(Part part) {
        repository = part;
    }

    /** Returns what remains. */
    public List<String> erase(String tenant) {
        StateScope scope = StateScope.tenant(tenant);
        writer.write(MARK, SkillState.ENABLE, scope);
        Part versions = repository;
        // The skills go before the states, or one that is switched off would be served for a moment.
        Set<String> remains = new LinkedHashSet<>(versions == null ? List.of() : versions.erase(tenant));
        remains.addAll(eraseOnThisReplica(tenant));
        writer.poll();
        for (String name : writer.store().states().at(scope).keySet()) {
            if (!name.equals(MARK)) {
                writer.write(name, null, scope);
            }
        }
        writer.store().eraseHistory(scope);
        writer.write(MARK, null, scope);
        writer.store().eraseHistory(scope);
        skillsLeft(tenant).ifPresent(remains::add);
        if (versions == null && settings.store().pollInterval().isPresent()) {
            remains.add(
                    "The working folders and vectors on other replicas, which only a repository tells. Erase the tenant on each.");
        }
        return List.copyOf(remains);
    }

    /** One part that fails keeps no other from its work. */
    private List<String> eraseOnThisReplica(String tenant) {
        writer.tenants().remove(tenant);
        List<Part> parts = new ArrayList<>(dependents.all(Part.class));
        parts.addAll(added);
        SkillRanker ranker = settings.ranker();
        if (ranker != null) {
            parts.add(id -> ranker.eraseTenant(id)
                    ? List.of()
                    : List.of("Whatever the SkillRanker keeps, since it does not implement eraseTenant."));
        }
        List<String> remains = new ArrayList<>();
        RuntimeException failure = null;
        for (Part part : parts) {
            try {
                remains.addAll(part.erase(tenant));
            } catch (RuntimeException e) {
                failure = failure != null ? failure : e;
            }
        }
        if (failure != null) {
            throw new SkillException(
                    "The tenant " + Text.quote(tenant) + " is only partly erased (" + Text.reason(failure)
                            + "). Erase it again, as the next start also will.",
                    failure);
        }
        return remains;
    }

    private Optional<String> skillsLeft(String tenant) {
        try {
            List<Definition> own =
                    writer.snapshot(StateScope.tenant(tenant)).catalog().own().all();
            return own.stream()
                    .findFirst()
                    .map(first ->
                            "The skills that a tenants' root or source holds, which the next owner of the id would get: "
                                    + own.size() + ", such as " + first.folder().location() + ". Delete them there.");
        } catch (SkillException e) {
            return Optional.of("Whatever a tenants' root or source holds. " + e.getMessage());
        } finally {
            writer.tenants().remove(tenant);
        }
    }

    /** Drops, in the background, what this replica has of a tenant that another has erased. */
    public void erasedElsewhere(String tenant) {
        settings.workers().start("skills-erase", () -> eraseOnThisReplica(tenant));
    }

    /** Finishes each erasure that a crash or a failure cut short. One that fails again is logged, and stops no other. */
    public void resume() {
        for (StateScope scope : writer.store().states().scopesWith(MARK)) {
            scope.tenantId().ifPresent(tenant -> {
                try {
                    RegistryLog.get()
                            .log(
                                    System.Logger.Level.INFO,
                                    "Finished erasing the tenant " + Text.quote(tenant) + ". What remains: "
                                            + erase(tenant));
                } catch (RuntimeException e) {
                    RegistryLog.failure(
                            "Erasing the tenant " + Text.quote(tenant), "was cut short, and has failed again", e);
                }
            });
        }
    }
}
