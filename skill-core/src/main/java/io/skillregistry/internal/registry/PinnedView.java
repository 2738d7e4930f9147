package io.skillregistry.internal.registry;

import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A view for one request. It keeps the versions of the skills that it had when the request began, while their states
 * stay live, so that a skill that is switched off leaves at once.
 */
public final class PinnedView extends LiveView implements AutoCloseable {

    private final Pins.Pin pin;
    /** Gives the latest snapshot with the overlay. */
    private final Supplier<Snapshot> overlaid;

    private PinnedView(Supplier<Snapshot> plain, Supplier<Snapshot> overlaid, LiveView live, Pins.Pin pin) {
        super(plain, live.storeProblems, live.context, live.audience);
        this.overlaid = overlaid;
        this.pin = pin;
    }

    /** Pins the skills that a view has now. */
    public static PinnedView of(SkillView view) {
        LiveView live = unwrap(view);
        TenantCatalog catalog = live.plain.get().catalog();
        Pins.Pin pin = live.context
                .pins()
                .add(
                        catalog,
                        live instanceof PinnedView pinned ? pinned.pin.overlay : live.audience.overlay(catalog, null));
        return new PinnedView(
                () -> pin.apply(live.plain.get()),
                () -> pin.overlaid(live.plain.get(), live.audience.trial() == null),
                live,
                pin);
    }

    /** Chooses the staged versions by a conversation from now on, apart from those of the skills that are in use already. */
    public void chooseFor(String conversation, Set<String> inUse) {
        pin.overlay = audience.overlay(pin.catalog, conversation).keeping(pin.overlay, inUse);
    }

    @Override
    Snapshot snapshot() {
        return overlaid.get();
    }

    /** Returns the version of each skill that the view serves in place of the catalog's, by full name. */
    public Map<String, String> otherVersions() {
        Map<String, String> versions = new TreeMap<>();
        for (String name : pin.overlay.skills().keySet()) {
            get(name).ifPresent(skill -> versions.put(name, skill.version()));
        }
        return Collections.unmodifiableMap(versions);
    }

    @Override
    SkillView narrow(UnaryOperator<Snapshot> change) {
        return new PinnedView(() -> change.apply(plain.get()), () -> change.apply(overlaid.get()), this, pin);
    }

    /** Returns the tenant whose skills a view holds, or null if it holds the shared ones. */
    public static @Nullable String tenantOf(SkillView view) {
        return unwrap(view).audience.tenant();
    }

    /**
     * Narrows a tenant's view by another view. A tenant may have a skill of its own under a shared skill's name, so the
     * other view's filter is asked about the skill that the tenant would get. If the other view has no filter, as with
     * the registry itself or another tenant's view, the full names that it holds are kept.
     */
    public static SkillView within(SkillView tenantView, SkillView other) {
        LiveView live = unwrap(other);
        LiveView own = unwrap(tenantView);
        Snapshot theirs = live.plain.get();
        Predicate<Skill> filter = theirs.visible();
        boolean isTrial =
                live.audience.trial() != null && Objects.equals(live.audience.tenant(), own.audience.tenant());
        return (isTrial ? Trial.view(own, live.audience.trial()) : own)
                .filter(
                        filter != null
                                ? filter
                                : skill -> other.get(skill.fullName()).isPresent()
                                        || (live.audience.trial() == null
                                                && theirs.catalog().getOrStaged(skill.fullName()) != null));
    }

    /**
     * Says that the request has ended, so that the unpacked folders of versions that were replaced meanwhile can go. If
     * it is never called, they go once this view has been garbage collected. The view can still be read afterwards.
     */
    @Override
    public void close() {
        pin.release();
    }
}
