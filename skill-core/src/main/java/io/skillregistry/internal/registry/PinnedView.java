package io.skillregistry.internal.registry;

import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A view for one request. It keeps the versions of the skills that it had when the request began, while their states
 * stay live, so that a skill that is switched off leaves at once.
 */
public final class PinnedView extends LiveView implements AutoCloseable {

    private final Pin pin;

    /** One request's hold on a catalog. */
    private static final class Pin {
        private final LiveView live;
        private final ViewCatalog catalog;
        private volatile Overlay overlay;
        private volatile @Nullable Snapshot last;

        Pin(LiveView live) {
            ViewCatalog now = live.snapshot().catalog();
            this.live = live;
            this.catalog = now.with(Overlay.NONE);
            this.overlay = now.overlay();
        }

        /** Returns the latest states over the pinned definitions. */
        Snapshot plain(Snapshot latest) {
            return latest.catalog().equals(catalog) ? latest : latest.with(catalog);
        }

        /** Adds the overlay. While nothing changes the result is one object, so that its lists are compared at no cost. */
        Snapshot overlaid(Snapshot latest) {
            Snapshot plain = plain(latest);
            // A staged version leaves at once when its stage ends.
            Overlay now =
                    live.trial == null && !plain.equals(latest) ? overlay.withoutEnded(latest.catalog()) : overlay;
            Snapshot known = last;
            if (known == null
                    || !plain.equals(known.plain())
                    || !now.equals(known.catalog().overlay())) {
                known = plain.with(now);
                last = known;
            }
            return known;
        }
    }

    private PinnedView(LiveView live, Pin pin) {
        super(
                live.context,
                live.scope,
                live.trial,
                () -> pin.plain(live.plain.get()),
                () -> pin.overlaid(live.plain.get()));
        this.pin = pin;
        context.snapshots().inUse.pin(pin, pin.catalog.with(pin.overlay));
    }

    /** Pins the skills that a view has now. */
    public static PinnedView of(SkillView view) {
        LiveView live = unwrap(view);
        return new PinnedView(live, new Pin(live));
    }

    /** Chooses the staged versions by a conversation from now on, apart from those of the skills that are in use already. */
    public void chooseFor(String conversation, Set<String> inUse) {
        if (trial == null) {
            pin.overlay = Overlay.staged(pin.catalog, scope, conversation).keeping(pin.overlay, inUse);
        }
    }

    /** Returns the version of each skill that the view serves in place of the catalog's, by full name. */
    public Map<String, String> otherVersions() {
        Map<String, String> versions = new TreeMap<>();
        for (String name : pin.overlay.skills().keySet()) {
            get(name).ifPresent(skill -> versions.put(name, skill.version()));
        }
        return Collections.unmodifiableMap(versions);
    }

    /** Returns the tenant whose skills a view holds, or null if it holds the shared ones. */
    public static @Nullable String tenantOf(SkillView view) {
        return unwrap(view).scope.tenantId().orElse(null);
    }

    /**
     * Narrows a tenant's view by another view. A tenant may have a skill of its own under a shared skill's name, so the
     * other view's filter is asked about the skill that the tenant would get. If the other view has no filter, as with
     * the registry itself or another tenant's view, the full names that it holds are kept.
     */
    public static SkillView within(SkillView tenantView, SkillView other) {
        LiveView limit = unwrap(other);
        LiveView own = unwrap(tenantView);
        Snapshot theirs = limit.plain.get();
        Predicate<Skill> hasName = skill -> other.get(skill.fullName()).isPresent()
                || (limit.trial == null && theirs.catalog().getOrStaged(skill.fullName()) != null);
        return (limit.trial != null && limit.scope.equals(own.scope) ? own.withTrial(limit.trial) : own)
                .filter(Objects.requireNonNullElse(theirs.visible(), hasName));
    }

    /**
     * Says that the request has ended, so that the unpacked folders of versions that were replaced meanwhile can go. If it
     * is never called, they go once this view has been garbage collected. The view can still be read afterwards.
     */
    @Override
    public void close() {
        context.snapshots().inUse.release(pin, scope);
    }
}
