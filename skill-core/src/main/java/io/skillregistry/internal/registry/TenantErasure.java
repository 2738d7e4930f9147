package io.skillregistry.internal.registry;

import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.TenantEraser.Part;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
    private final Snapshots snapshots;
    private final StoreAccess store;
    private final List<Part> added = new CopyOnWriteArrayList<>();
    private volatile @Nullable Part repository;

    TenantErasure(Settings settings, Snapshots snapshots, StoreAccess store) {
        this.settings = settings;
        this.snapshots = snapshots;
        this.store = store;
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
        write(MARK, SkillState.ENABLE, scope);
        Part versions = repository;
        // The skills go before the states, or one that is switched off would be served for a moment.
        Set<String> remains = new LinkedHashSet<>(versions == null ? List.of() : versions.erase(tenant));
        remains.addAll(eraseOnThisReplica(tenant));
        store.read();
        for (String name : snapshots.states.at(scope).keySet()) {
            if (!name.equals(MARK)) {
                write(name, null, scope);
            }
        }
        store.eraseHistory(scope);
        write(MARK, null, scope);
        store.eraseHistory(scope);
        skillsLeft(tenant).ifPresent(remains::add);
        if (versions == null && settings.store().pollInterval().isPresent()) {
            remains.add(
                    "The working folders and vectors on other replicas, which only a repository tells. Erase the tenant on each.");
        }
        return List.copyOf(remains);
    }

    private void write(String name, @Nullable SkillState state, StateScope scope) {
        try {
            store.write(scope, name, state, Cause.CALLER);
        } finally {
            snapshots.queue.deliver();
        }
    }

    /** One part that fails keeps no other from its work. */
    private List<String> eraseOnThisReplica(String tenant) {
        snapshots.inUse.evict(tenant);
        List<Part> parts = new ArrayList<>(dependents.all(Part.class));
        parts.addAll(added);
        snapshots.search.ranker.ifPresent(ranker -> parts.add(ranker::erase));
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
                    snapshots.at(StateScope.tenant(tenant)).catalog().own().all();
            return own.stream()
                    .findFirst()
                    .map(first ->
                            "The skills that a tenants' root or source holds, which the next owner of the id would get: "
                                    + own.size() + ", such as " + first.folder().location() + ". Delete them there.");
        } catch (SkillException e) {
            return Optional.of("Whatever a tenants' root or source holds. " + e.getMessage());
        } finally {
            snapshots.inUse.evict(tenant);
        }
    }

    /** Drops, in the background, what this replica has of a tenant that another has erased. */
    public void erasedElsewhere(String tenant) {
        settings.workers().start("skills-erase", () -> eraseOnThisReplica(tenant));
    }

    /**
     * Deletes the cached vectors of the tenants that were erased while this replica was down. No other part is called:
     * this library keeps nothing else over a restart, and the id may have a new owner by now.
     *
     * @param erasures for each tenant that was ever erased, a number that tells its last erasure from an earlier one
     */
    public void erasedEarlier(Map<String, Long> erasures) {
        if (settings.ranker() instanceof EmbeddingRanker ranker && !erasures.isEmpty()) {
            settings.workers().start("skills-erase", () -> erasures.forEach(ranker.embeddings::eraseTenantOnce));
        }
    }

    /** Finishes each erasure that a crash or a failure cut short. One that fails again is logged, and stops no other. */
    public void resume() {
        for (StateScope scope : snapshots.states.scopesWith(MARK)) {
            scope.tenantId().ifPresent(tenant -> {
                try {
                    RegistryLog.info(
                            "Finished erasing the tenant " + Text.quote(tenant) + ". What remains: " + erase(tenant));
                } catch (RuntimeException e) {
                    RegistryLog.failure(
                            "Erasing the tenant " + Text.quote(tenant), "was cut short, and has failed again", e);
                }
            });
        }
    }
}
