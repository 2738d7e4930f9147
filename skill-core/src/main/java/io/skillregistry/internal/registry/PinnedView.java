package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.SkillView;
import java.util.List;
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
        // The registry bean may be a proxy, but every view that it hands out is one of ours.
        return (view instanceof LiveView live ? live : (LiveView) view.filter(skill -> true)).pin();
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
