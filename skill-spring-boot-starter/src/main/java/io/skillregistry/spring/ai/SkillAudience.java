package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whose skills a request gets: a tenant's or the shared ones, perhaps narrowed by a view. Immutable. */
public final class SkillAudience {

    private static final SkillAudience SHARED = new SkillAudience(null, List.of());

    private final @Nullable String tenant;
    private final List<SkillView> views;

    private SkillAudience(@Nullable String tenant, List<SkillView> views) {
        this.tenant = tenant;
        this.views = views;
    }

    /** Returns the registry's own skills and states, with no tenant. */
    public static SkillAudience shared() {
        return SHARED;
    }

    /**
     * Returns one tenant's skills and states. Its conversations are apart from every other tenant's.
     *
     * @throws IllegalArgumentException if the id is null, or {@link StateScope#tenant} refuses it
     */
    public static SkillAudience tenant(@Nullable String id) {
        if (id == null) {
            throw new IllegalArgumentException("The request has no tenant. " + SkillsAdvisor.NO_AUDIENCE_FIX);
        }
        StateScope.tenant(id);
        return new SkillAudience(id, List.of());
    }

    /**
     * Returns this audience with only the skills that the view holds. With a tenant, the skills and states are still the
     * tenant's, so that no view can bring in another tenant's, and a view's filter is asked about those skills.
     */
    public SkillAudience within(SkillView view) {
        requireNonNull(view, "view");
        return new SkillAudience(
                tenant, Stream.concat(views.stream(), Stream.of(view)).toList());
    }

    /** Returns the tenant's id, or null for the shared skills. */
    public @Nullable String tenantId() {
        return tenant;
    }

    /** Returns the views that narrow the skills, in the order they were given. */
    public List<SkillView> views() {
        return views;
    }
}
