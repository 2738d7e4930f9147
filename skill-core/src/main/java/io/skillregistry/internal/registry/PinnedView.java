package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A view for one request. It keeps the versions of the skills that it had when the request began, while their states
 * stay live, so that a skill that is switched off leaves at once.
 */
public final class PinnedView extends LiveView implements AutoCloseable {

    private final Runnable release;

    PinnedView(Supplier<Snapshot> latest, Supplier<List<Problem>> storeProblems, Context context, Runnable release) {
        super(latest, storeProblems, context);
        this.release = release;
    }

    /** Pins the skills that a view has now. */
    public static PinnedView of(SkillView view) {
        return unwrap(view).pin();
    }

    /**
     * Narrows a tenant's view by another view. The other's filter is asked about the tenant's skills themselves, so an
     * unapproved skill cannot pass under an approved one's name. A view that has no filter selects by full name.
     */
    public static SkillView within(SkillView tenantView, SkillView other) {
        Predicate<Skill> filter = unwrap(other).snapshot().visible();
        return tenantView.filter(
                filter != null ? filter : skill -> other.get(skill.fullName()).isPresent());
    }

    /**
     * Says that the request has ended, so that the unpacked folders of versions that were replaced meanwhile can go. If
     * it is never called, they go once this view has been garbage collected. The view can still be read afterwards.
     */
    @Override
    public void close() {
        release.run();
    }
}
